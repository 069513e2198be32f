import os

# No test may touch the user's cache.
os.environ["WEFT_CACHE_SIZE"] = "0"
