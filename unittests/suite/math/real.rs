//! The references and the allowed errors for `math.h`.

use super::{Judge, Precision, host};

/// OpenCL's limits, in units in the last place. Every other function is exact.
const ULPS: &[(f64, &[&str])] = &[
    (2.0, &["cbrt", "log1p", "rsqrt"]),
    (
        3.0,
        &["exp", "exp10", "exp2", "expm1", "log", "log10", "log2"],
    ),
    (
        4.0,
        &[
            "acos", "acosh", "asin", "asinh", "cos", "cosh", "hypot", "sin", "sincos", "sinh",
        ],
    ),
    (5.0, &["atan", "atanh", "tan", "tanh"]),
    (6.0, &["atan2"]),
    // OpenCL sets no limit for `lgamma`.
    (16.0, &["erf", "erfc", "lgamma", "pow", "tgamma"]),
];

/// A `float` result is held against the host's `double` one, and a `double` result against one that
/// may itself be this far off.
const HOSTS_ULPS: f64 = 2.0;

type Reference = Box<dyn Fn([f64; 4]) -> [f64; 2]>;

pub fn judge(name: &str, precision: Precision) -> Judge {
    let limit = ULPS.iter().find(|(_, names)| names.contains(&name));
    let ulps = limit.map_or(0.0, |(ulps, _)| ulps + precision.pick(0.5, HOSTS_ULPS));
    let (reference, name) = (reference(name, precision), name.to_owned());
    Box::new(move |arguments @ [x, y, ..], results| {
        let is_undefined = match &*name {
            "lrint" | "llrint" | "lround" | "llround" => x.is_nan() || x.abs() >= 2f64.powi(63),
            "ldexp" | "scalbn" => y.is_nan() || y.abs() >= 2f64.powi(31),
            "scalbln" => y.is_nan() || y.abs() >= 2f64.powi(63),
            "fmax" | "fmin" => x == 0.0 && y == 0.0,
            _ => false,
        };
        let expected = reference(arguments).map(|x| precision.round(x));
        let agrees = |(actual, expected): (f64, f64)| {
            // Near its zeros, `lgamma` is accurate only in absolute terms.
            let size = if name == "lgamma" {
                expected.abs().max(8.0)
            } else {
                expected
            };
            match (actual, expected) {
                (0.0, 0.0) => actual.to_bits() == expected.to_bits() || name == "lgamma",
                _ if expected.is_nan() => actual.is_nan(),
                _ if expected.is_infinite() => actual == expected,
                _ => (actual - expected).abs() <= ulps * precision.ulp(size),
            }
        };
        (!is_undefined && !results.into_iter().zip(expected).all(agrees)).then_some(expected)
    })
}

fn reference(name: &str, precision: Precision) -> Reference {
    // SAFETY: each function is given the type that C gives it.
    unsafe {
        match (name, precision) {
            ("rsqrt", _) => Box::new(|[x, ..]| [1.0 / x.sqrt(), 0.0]),
            ("sincos", _) => Box::new(|[x, ..]| [x.sin(), x.cos()]),
            ("fma", Precision::Double) => Box::new(|[x, y, z, _]| [x.mul_add(y, z), 0.0]),
            ("fma", _) => {
                Box::new(|[x, y, z, _]| [(x as f32).mul_add(y as f32, z as f32).into(), 0.0])
            }
            ("nextafter" | "nexttoward", Precision::Float) => {
                let next: extern "C" fn(f32, f32) -> f32 = host("nextafterf");
                Box::new(move |[x, y, ..]| [next(x as f32, y as f32).into(), 0.0])
            }
            ("nexttoward", _) => reference("nextafter", precision),
            ("ilogb", _) => {
                let f: extern "C" fn(f64) -> i32 = host(name);
                Box::new(move |[x, ..]| [f(x).into(), 0.0])
            }
            ("lrint" | "llrint" | "lround" | "llround", _) => {
                let f: extern "C" fn(f64) -> i64 = host(name);
                Box::new(move |[x, ..]| [f(x) as f64, 0.0])
            }
            ("ldexp" | "scalbn" | "scalbln", _) => {
                let f: extern "C" fn(f64, i64) -> f64 = host("scalbln");
                Box::new(move |[x, y, ..]| [f(x, y as i64), 0.0])
            }
            ("frexp", _) => {
                let f: extern "C" fn(f64, &mut i32) -> f64 = host(name);
                Box::new(move |[x, ..]| with_output(|exponent| f(x, exponent)))
            }
            ("modf", _) => {
                let f: extern "C" fn(f64, &mut f64) -> f64 = host(name);
                Box::new(move |[x, ..]| with_output(|whole| f(x, whole)))
            }
            ("remquo", _) => {
                let f: extern "C" fn(f64, f64, &mut i32) -> f64 = host(name);
                Box::new(move |[x, y, ..]| {
                    let [rest, quotient] = with_output(|quotient| f(x, y, quotient));
                    [rest, f64::from(quotient as i32 % 8)]
                })
            }
            (
                "atan2" | "copysign" | "fdim" | "fmax" | "fmin" | "fmod" | "hypot" | "nextafter"
                | "pow" | "remainder",
                _,
            ) => {
                let f: extern "C" fn(f64, f64) -> f64 = host(name);
                Box::new(move |[x, y, ..]| [f(x, y), 0.0])
            }
            _ => {
                let f: extern "C" fn(f64) -> f64 = host(name);
                Box::new(move |[x, ..]| [f(x), 0.0])
            }
        }
    }
}

fn with_output<T: Default + Into<f64>>(call: impl FnOnce(&mut T) -> f64) -> [f64; 2] {
    let mut output = T::default();
    [call(&mut output), output.into()]
}
