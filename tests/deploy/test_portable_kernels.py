import pytest

from wheelwatch.dsp.portable import processor_family

HASWELL = "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave,+sse4.2,-avx512f"


@pytest.mark.parametrize(
    ("features", "family"),
    [
        (HASWELL, "x86-64-v3"),
        (HASWELL.replace("-avx512f", "+avx512f"), "x86-64-v3"),
        (HASWELL.replace("+avx2", "-avx2"), "generic"),
        (HASWELL.replace("+fma", "-fma"), "generic"),
        ("+neon,+fp-armv8,+sve", "generic"),
        ("", "generic"),
    ],
)
def test_kernels_use_no_instruction_that_the_processor_lacks(features, family):
    assert processor_family(features) == family
