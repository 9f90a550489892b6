from hiero.lm.ngrams import NGramTables
from hiero.text.files import FilePath

def read_arpa(path: FilePath) -> NGramTables: ...
