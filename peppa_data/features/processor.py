"""What this processor can multiply quickly."""


def has(instructions: str) -> bool:
    from numpy._core._multiarray_umath import __cpu_features__  # asking PyTorch takes a second

    return bool(__cpu_features__.get(instructions))
