"""Fit R-134a's saturation curves to CoolProp (`pip install CoolProp`).

Prints the coefficients of crates/core/physics/src/refrigerant/r134a.rs, their worst errors,
and the reference rows of that file's tests.
"""

import numpy as np
from CoolProp.CoolProp import PropsSI  # type: ignore[import-untyped, unused-ignore]
from numpy.polynomial import polynomial
from numpy.typing import NDArray

ZERO_C = 273.15
CRITICAL_K = 374.212
Floats = NDArray[np.float64]


def saturated(output: str, celsius: Floats, quality: int) -> Floats:
    return np.array([PropsSI(output, "T", c + ZERO_C, "Q", quality, "R134a") for c in celsius])


def enthalpy(celsius: Floats, quality: int) -> Floats:
    """Counted from liquid at 0 °C."""
    return saturated("H", celsius, quality) - saturated("H", np.zeros(1), 0)


def fit(name: str, x: Floats, y: Floats, degree: int) -> Floats:
    coefficients = polynomial.polyfit(x, y, degree)
    print(f"const {name}: [f64; {degree + 1}] = [{', '.join(f'{c:.7e}' for c in coefficients)}];")
    return np.asarray(polynomial.polyval(x, coefficients))


def print_fits() -> None:
    celsius = np.linspace(-80.0, 100.0, 181)
    kelvin = celsius + ZERO_C
    log_mpa = np.log(saturated("P", celsius, 0) / 1e6)
    inverse = fit("INVERSE_BOILING_K", log_mpa, 1 / kelvin, 5)
    print(f"// worst error {np.abs(1 / inverse - kelvin).max():.3f} K")
    for name, wanted, degree in (
        ("KELVIN_LOG_MPA", kelvin * log_mpa, 7),
        ("COMPRESSIBILITY", saturated("Z", celsius, 1), 5),
        ("LIQUID_J_KG", enthalpy(celsius, 0), 5),
        ("VAPOUR_J_KG", enthalpy(celsius, 1), 5),
    ):
        fitted = fit(name, np.sqrt(1 - kelvin / CRITICAL_K), wanted, degree)
        print(f"// worst error {np.abs(fitted - wanted).max():.3g}")


def print_test_rows() -> None:
    print("// °C, Pa, vapour kg/m³, liquid J/kg, vapour J/kg")
    rows = np.array([-40.0, -25.0, -10.0, 0.0, 10.0, 20.0, 30.0, 40.0, 50.0, 70.0, 90.0, 100.0])
    columns = saturated("P", rows, 0), saturated("D", rows, 1), enthalpy(rows, 0), enthalpy(rows, 1)
    for row in zip(rows, *columns, strict=True):
        print(f"[{', '.join(f'{value:_.2f}' for value in row)}],")

    print("// suction Pa, suction °C, discharge Pa, suction kg/m³, isentropic J/kg")
    for suction, celsius, discharge in ((2e5, 5, 1e6), (3e5, 10, 1.5e6), (4.5e5, 20, 2.5e6)):
        state = ("P", suction, "T", celsius + ZERO_C, "R134a")
        work = PropsSI("H", "P", discharge, "S", PropsSI("S", *state), "R134a") - PropsSI("H", *state)
        print(f"[{suction:_}, {celsius}.0, {discharge:_}, {PropsSI('D', *state):.2f}, {round(work):_}.0],")

    print("// boiling °C, gas °C, gas J/kg")
    for boiling, celsius in ((35, 55), (50, 75), (60, 85), (75, 110), (85, 130)):
        pa = PropsSI("P", "T", boiling + ZERO_C, "Q", 1, "R134a")
        j_kg = PropsSI("H", "P", pa, "T", celsius + ZERO_C, "R134a") - PropsSI(
            "H", "T", ZERO_C, "Q", 0, "R134a"
        )
        print(f"[{boiling}.0, {celsius}.0, {round(j_kg):_}.0],")


if __name__ == "__main__":
    print_fits()
    print_test_rows()
