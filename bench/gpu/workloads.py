"""The pipelines that the bundle times, at sizes that fill a large GPU."""

from dataclasses import dataclass

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Workload:
    name: str
    # The first feed's shape, if the graph leaves that open.
    shape: Shape = ()
    # The largest error, as a share of the largest value. Only fast math has one.
    tolerance: float = 0
    # Whether modules.py defines it, and whether its peer is `torch.compile`.
    is_module: bool = False
    is_network: bool = False


PLANE, PICTURE = (16384, 16384), (3, 8192, 8192)
WORKLOADS = [
    Workload("blur", PLANE),
    Workload("harris", PICTURE, 1e-4),
    Workload("unsharp", PICTURE, 1e-4),
    Workload("sobel", PLANE),
    Workload("top_hat", PLANE),
    Workload("heat", (518, 518, 518), 1e-4),
    Workload("soften", (8192, 8192, 3)),
    Workload("rgb_to_gray", (8192, 8192, 3)),
    Workload("tone_curve", PICTURE),
    Workload("upsample", (8192, 8192)),
    Workload("shrink", (3, 2560, 1536), 1e-4),
    Workload("rotate", PLANE),
    Workload("normalize", (131072, 768), 1e-4),
    # One step of a byte.
    Workload("equalize", PICTURE, 1 / 255),
    Workload("iir_blur", (3, 4096, 4096), 1e-4),
    Workload("bilateral_grid", (4096, 4096), 1e-4),
    Workload("local_laplacian", (3, 4096, 4096), 1e-4),
    Workload("stencil_chain", (4096, 4096)),
    Workload("nl_means", (3, 2048, 2048), 1e-4),
    Workload("matmul", (), 1e-4),
    Workload("conv_layer", (), 1e-4),
    Workload("attention", (), 1e-4),
    Workload("matmul_i8"),
    # Two steps of the result's type.
    Workload("matmul_f16", (), 2**-9, is_module=True),
    Workload("matmul_bf16", (), 2**-6, is_module=True),
    Workload("conv_f16", (), 2**-9, is_module=True),
    *(
        Workload(name, (), 1e-3, is_module=True, is_network=True)
        for name in ("resnet", "mobilenet", "encoder", "decoder")
    ),
]
