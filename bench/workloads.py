"""The large generated jobs, as the commands' options."""

LARGE_GRAPHS = ["arxiv-like", "reddit-like", "products-like"]
LARGE_MODEL = ["--preset=keras", "--hidden=256,256", "--input-dropout=0", "--scale=none"]
