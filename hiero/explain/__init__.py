"""Why a sentence got its translation, and why not another."""
