//! The references and the allowed errors for `complex.h`.

use super::{Judge, Precision, host};

/// Of the larger part of the result.
const ULPS: f64 = 16.0;

/// It is passed as `double _Complex` is.
#[repr(C)]
struct Complex(f64, f64);

type Reference = Box<dyn Fn([f64; 4]) -> Complex>;

/// `None` for a function of `math.h`.
pub fn judge(name: &str, precision: Precision) -> Option<Judge> {
    let reference = reference(name)?;
    let (is_power, is_quotient) = (name == "cpow", name == "divide");
    let is_binary = is_power || !name.starts_with('c');
    Some(Box::new(move |arguments @ [x, y, u, v], results| {
        let Complex(real, imaginary) = reference(arguments);
        let expected = [real, imaginary].map(|part| precision.round(part));
        let is_infinite = |z: [f64; 2]| z.iter().any(|part| part.is_infinite());
        let finite = expected.into_iter().filter(|part| part.is_finite());
        let mut error = ULPS * precision.ulp(finite.map(f64::abs).fold(0.0, f64::max));
        if is_power {
            // It is exp(w log z), whose error grows with that argument.
            let growth = u.hypot(v) * (x.hypot(y).ln().abs() + 4.0);
            error *= 1.0 + growth;
            if growth.is_nan() || growth > 50.0 {
                return None;
            }
        }
        // The host's division overflows in between at the ends of the range. For a `float`
        // product with a NaN, it is only an overflow that makes the result infinite.
        let is_extreme =
            |x: &f64| x.is_finite() && *x != 0.0 && !(1e-300..1e300).contains(&x.abs());
        let is_large = |x: &f64| x.is_finite() && precision.round(x * x).is_infinite();
        let has_nan = arguments.iter().any(|x| x.is_nan());
        if is_binary && has_nan && arguments.iter().any(is_large)
            || is_quotient && arguments.iter().any(is_extreme)
        {
            return None;
        }
        // C leaves open some signs of results that come from an infinity or a NaN.
        let signs_count = !is_binary && x.is_finite() && y.is_finite();
        let agrees = |(actual, expected): (f64, f64)| match (actual, expected) {
            (0.0, 0.0) => !signs_count || actual.to_bits() == expected.to_bits(),
            _ if expected.is_nan() => actual.is_nan(),
            _ if expected.is_infinite() && signs_count => actual == expected,
            _ if expected.is_infinite() => actual.is_infinite(),
            _ => (actual - expected).abs() <= error,
        };
        let is_right = match is_binary && is_infinite(expected) {
            // All infinite products and quotients are the same to C.
            true => is_infinite(results),
            false => results.into_iter().zip(expected).all(agrees),
        };
        (!is_right).then_some(expected)
    }))
}

fn reference(name: &str) -> Option<Reference> {
    // SAFETY: each function is given the type that C gives it.
    Some(unsafe {
        match name {
            "cbrt" | "ceil" | "copysign" | "cos" | "cosh" => return None,
            "multiply" | "divide" => {
                let name = if name == "divide" {
                    "__divdc3"
                } else {
                    "__muldc3"
                };
                let f: extern "C" fn(f64, f64, f64, f64) -> Complex = host(name);
                Box::new(move |[x, y, u, v]| f(x, y, u, v))
            }
            "cpow" => {
                let f: extern "C" fn(Complex, Complex) -> Complex = host(name);
                Box::new(move |[x, y, u, v]| f(Complex(x, y), Complex(u, v)))
            }
            "cabs" | "carg" => {
                let f: extern "C" fn(Complex) -> f64 = host(name);
                Box::new(move |[x, y, ..]| Complex(f(Complex(x, y)), 0.0))
            }
            _ if name.starts_with('c') => {
                let f: extern "C" fn(Complex) -> Complex = host(name);
                Box::new(move |[x, y, ..]| f(Complex(x, y)))
            }
            _ => return None,
        }
    })
}
