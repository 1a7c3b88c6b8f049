"""An input and arguments for every step, so that tests can sweep them all."""

import inspect

import numpy as np

import onepass as op

_random = np.random.default_rng(1)
GRAY = _random.integers(0, 256, (24, 32), np.uint8)
RGB = _random.integers(0, 256, (24, 32, 3), np.uint8)
RGBA = _random.integers(0, 256, (24, 32, 4), np.uint8)
REAL = _random.random((24, 32), np.float32)
COMPLEX = (REAL + 1j * REAL[::-1]).astype(np.complex64)
LARGE = _random.integers(0, 256, (180, 180), np.uint8)

# A required argument gets the value under its name, unless the step has its own.
_BY_NAME = {
    **dict.fromkeys(["value", "width", "height", "bins", "capacity", "rings", "threshold", "key", "replacement"], 6),
    **dict.fromkeys(["low", "x", "y", "index", "seed", "mean", "stddev", "sigma", "level", "noise", "angle"], 1),
    **dict.fromkeys(["size", "sigma_value", "sigma_space", "factor"], 3),
    **dict.fromkeys(["other", "mask", "second"], GRAY[::-1]),
    "high": 99,
    "weight": 0.25,
    "kernel": [[1, 2], [3, 4]],
    "matrix": [[1, 0, 2], [0, 1, 3], [0, 0, 1]],
    "values": list(range(256)),
}
_OWN = {
    "add_product": (GRAY, {}),
    "as_complex": (np.dstack([REAL, REAL]), {}),
    "broadcast": (REAL[0], {"rows": 3, "columns": 32}),
    "closing": (GRAY, {"size": 3}),
    "composite": (RGBA, {"background": RGBA[::-1]}),
    "convert_yuv": (GRAY, {"from_": "nv12", "to": "i420"}),
    "correlate": (REAL[0], {"kernel": REAL[1, :5]}),
    "crop_resize": (RGB, {"boxes": np.float32([[1, 2, 9, 9], [3, 3, 20, 9]])}),
    "derivative": (GRAY, {"x": 1}),
    "formula": (GRAY, {"expression": "a * 0.5 + x"}),
    "histogram_edges": (GRAY, {"edges": [0, 9, 200]}),
    "lut_3d": (RGB, {"cube": RGB[:4, :2]}),
    "match_template": (GRAY, {"template": GRAY[:5, :5]}),
    # Sums of whole numbers do not depend on BLAS's order, which follows the layout.
    "matmul": (GRAY.astype(np.float32), {"by": GRAY.T.astype(np.float32)}),
    "ms_ssim": (LARGE, {"other": LARGE.T}),
    "outer": (REAL[0], {"by": REAL[1]}),
    "palette": (GRAY, {"table": list(range(256))}),
    "remap": (GRAY, {"x": REAL * 20, "y": REAL * 9}),
    "swap_channels": (RGB, {"sources": [2, 0, 1]}),
    "from_yuv": (GRAY, {"range": "full"}),
    "to_yuv": (RGB, {"range": "full"}),
    "warp_affine": (GRAY, {"matrix": [[1, 0, 2], [0, 1, 3]]}),
    "warp_quad": (GRAY, {"from_": [[1, 1], [20, 2], [22, 20], [0, 19]]}),
    "scale_range": (GRAY, {"type": "u16"}),
    **dict.fromkeys(["black_hat", "dilate", "erode", "morph_gradient", "opening", "top_hat"], (GRAY, {"size": 3})),
    **dict.fromkeys(["keep_alpha", "premultiply", "unpremultiply", "from_cmyk", "ycck_to_cmyk"], (RGBA, {})),
    **dict.fromkeys(["as_real", "conjugate", "imaginary_part", "magnitude", "phase", "real_part"], (COMPLEX, {})),
    **dict.fromkeys(["color_twist", "from_space", "to_space", "gray", "gradient_to_gray", "split"], (RGB, {})),
    **dict.fromkeys(["extract_channel", "insert_channel"], (RGB, {})),
    **dict.fromkeys(["random_lognormal", "random_normal", "to_complex", "cauchy", "elu", "gelu"], (REAL, {})),
    **dict.fromkeys(["leaky_relu", "sigmoid", "silu", "softplus", "softsign", "tanh"], (REAL, {})),
}


def sample(name):
    """The step's input and its keyword arguments."""
    image, arguments = _OWN.get(name, (GRAY, {}))
    arguments = dict(arguments)
    for key, parameter in inspect.signature(getattr(op, name), eval_str=True).parameters.items():
        if parameter.default is parameter.empty and key not in arguments:
            words = getattr(parameter.annotation, "__args__", [None])
            first = getattr(words[0], "__args__", words)[0]
            arguments[key] = first if isinstance(first, str) else _BY_NAME[key]
    return image, arguments
