"""Writes channels in each format, with that format's own library. The tests use these too."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

START = datetime(2025, 3, 1, 12, 0, tzinfo=UTC)
Channels = Mapping[str, np.ndarray]


def write_mat5(path: Path, channels: Channels, rate_hz: float) -> None:
    from scipy.io import savemat

    savemat(path, {**channels, "fs": rate_hz}, do_compression=True, oned_as="column")


def write_mat73(path: Path, channels: Channels, rate_hz: float) -> None:
    save_mat73(path, {**channels, "fs": rate_hz})


def save_mat73(path: Path, variables: dict) -> None:
    import hdf5storage

    options = {"store_python_metadata": False, "truncate_existing": True}
    hdf5storage.savemat(str(path), variables, appendmat=False, **options)


def write_hdf5(path: Path, channels: Channels, rate_hz: float) -> None:
    import h5py

    with h5py.File(path, "w") as file:
        file.attrs["sample_rate_hz"] = rate_hz
        for name, values in channels.items():
            file.create_dataset(f"run/{name}", data=values, compression="gzip", compression_opts=1)


def write_tdms(path: Path, channels: Channels, rate_hz: float) -> None:
    """A segment every tenth of a second, as a logger writes them."""
    from nptdms import ChannelObject, TdmsWriter

    waveform = {"wf_increment": 1 / rate_hz, "wf_start_time": START.replace(tzinfo=None)}
    step = round(rate_hz / 10)
    with TdmsWriter(path) as writer:
        for start in range(0, max(map(len, channels.values())), step):
            writer.write_segment(
                [
                    ChannelObject("run", name, values[start:][:step], {} if start else waveform)
                    for name, values in channels.items()
                ]
            )


def write_parquet(path: Path, channels: Channels, rate_hz: float) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.table(dict(channels), metadata={"fs": str(rate_hz)}), path)


def write_mdf(path: Path, channels: Channels, rate_hz: float) -> None:
    from asammdf import Signal

    times_s = np.arange(max(map(len, channels.values()))) / rate_hz
    save_mdf(path, [Signal(values, times_s, name=name) for name, values in channels.items()])


def save_mdf(path: Path, *groups: list, version: str = "4.10", compression: int = 0) -> None:
    from asammdf import MDF

    with MDF(version=version) as mdf:
        mdf.header.start_time = START
        for signals in groups:
            mdf.append(signals, common_timebase=True)
        Path(mdf.save(path, overwrite=True, compression=compression)).rename(path)


def write_uff(path: Path, channels: Channels, rate_hz: float, **header: object) -> None:
    import pyuff

    sets = [
        {
            **{"type": 58, "func_type": 1, "id1": name, "abscissa_spec_data_type": 17},
            **{"rsp_node": node, "rsp_dir": 3, "ref_node": 0, "ref_dir": 0},
            **{"ordinate_spec_data_type": 12, "orddenom_spec_data_type": 0, "abscissa_spacing": 1},
            **{"data": values + 0.0, "x": np.arange(len(values)) / rate_hz},
            **header,
        }
        for node, (name, values) in enumerate(channels.items(), 1)
    ]
    path.unlink(missing_ok=True)
    pyuff.UFF(str(path)).write_sets(sets, mode="add", force_double="ord_data_type" not in header)


def write_lvm(path: Path, channels: Channels, rate_hz: float) -> None:
    """No library writes LVM."""
    path.write_text(LVM_HEADER + lvm_segment(channels, rate_hz))


LVM_HEADER = (
    "LabVIEW Measurement\t\nWriter_Version\t2\nReader_Version\t2\nSeparator\tTab\n"
    "Decimal_Separator\t.\nMulti_Headings\tYes\nX_Columns\tOne\n***End_of_Header***\t\n"
)


def lvm_segment(
    channels: Channels, rate_hz: float, with_times: bool = False, **header: object
) -> str:
    rows = np.column_stack(list(channels.values()))
    stated = {"Samples": len(rows), "Date": "2025/03/01", "Time": "12:00:00", "X_Dimension": "Time"}
    stated |= {"X0": "0.0000000000000000E+0", "Delta_X": f"{1 / rate_hz:.6f}", **header}
    lines = ["\t", f"Channels\t{len(channels)}" + "\t" * len(channels)]
    lines += [key + f"\t{value}" * len(channels) + "\t" for key, value in stated.items()]
    lines += ["***End_of_Header***", "\t".join(["X_Value", *channels, "Comment"])]
    cells = "\t%.6f" * len(channels)
    for index, row in enumerate(rows.tolist()):
        lines.append((f"{index / rate_hz:.6f}" if with_times else "") + cells % tuple(row))
    return "\n".join(lines) + "\n"


WRITERS: dict[str, Callable[[Path, Channels, float], None]] = {
    "v5.mat": write_mat5,
    "v73.mat": write_mat73,
    "p.h5": write_hdf5,
    "p.tdms": write_tdms,
    "p.parquet": write_parquet,
    "p.mf4": write_mdf,
    "p.uff": write_uff,
    "p.lvm": write_lvm,
}
