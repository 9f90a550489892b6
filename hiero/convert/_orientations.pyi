from hiero.reordering.model import ReorderingModel
from hiero.text.files import FilePath

def read_orientations(path: FilePath) -> ReorderingModel: ...
