"""How fast each feature is on the CPU, and how near ResNet-50 is to plain timm on real frames.

OMP_NUM_THREADS=1 python -m benchmarks.features REFERENCE_DATA
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import timm
import torch

from peppa_data.features.pictures import Preparation
from peppa_data.media.audio import read_audio
from peppa_data.records import Span
from peppa_data.settings.features import FeatureSettings
from peppa_data.stages.features import Feature, audio_rows, image_rows, prepare


def frames(video: Path) -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["ffmpeg", "-v", "error", "-skip_frame", "nokey", "-i", video]
        subprocess.run(
            [*command, "-vf", "scale=-2:256", "-vsync", "0", f"{folder}/%03d.jpg"], check=True
        )
        return [path.read_bytes() for path in sorted(Path(folder).iterdir())][:32]


def timed(name: str, compute: Callable[[list], np.ndarray], inputs: list) -> np.ndarray:
    compute(inputs)  # loads the networks
    start = time.process_time()
    rows = compute(inputs)
    print(f"{name:20} {len(rows) / (time.process_time() - start):7.1f} rows a CPU-second")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    video = parser.parse_args().data / "video/big_buck_bunny_2min.mp4"
    jpegs, audio = frames(video), read_audio(video)
    settings = FeatureSettings(names=("resnet50", "mfcc"), precision="float32")
    resnet50, mfcc = prepare(settings, None).features
    network = timm.create_model("resnet50.tv_in1k", pretrained=True, num_classes=0).eval()

    @torch.inference_mode()
    def plain(some: list[bytes]) -> np.ndarray:
        pictures = torch.tensor(np.stack([Preparation()(jpeg) for jpeg in some]))
        batches = pictures.permute(0, 3, 1, 2).contiguous().split(4)
        return torch.cat([network(batch) for batch in batches]).numpy()

    expected = timed("resnet50, plain timm", plain, jpegs)
    for precision in "float32", "auto", "int8":
        feature = replace(resnet50, precision=precision)
        rows = timed(f"resnet50, {precision}", partial(image_rows, feature, device="cpu"), jpegs)
        cosines = torch.cosine_similarity(torch.tensor(rows), torch.tensor(expected))
        print(f"  lowest cosine of {len(jpegs)} frames: {cosines.min():.6f}")

    spans = [Span(0.25 * n, 0.25 * n + 0.3) for n in range(420)]
    timed("mfcc", lambda some: audio_rows(mfcc, audio, some, "cpu"), spans)
    with tempfile.TemporaryDirectory() as folder:
        import torchvggish

        # Speed does not depend on the values, so seeded ones stand in for the published weights.
        torch.manual_seed(0)
        path = Path(folder) / "seeded.pth"
        torch.save(torchvggish.VGG(torchvggish.make_layers(), False).state_dict(), path)
        vggish = Feature("vggish", "vggish", "audio", "", path)
        timed("vggish", lambda some: audio_rows(vggish, audio, some, "cpu"), spans[:96])


if __name__ == "__main__":
    main()
