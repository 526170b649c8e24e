//! Random kernels give the same results as vectors as they do at `-O0`, where each work-item runs
//! alone. The kernels have no races, and nothing else that C leaves undefined.

use fastrand::Rng;
use unittests::prelude::*;

use super::CPU;
use crate::cc::Folder;
use crate::trust::campaign;

const KERNELS: usize = 12;
/// Enough that a thread takes several at once.
const GROUPS: u32 = 19;
const INPUTS: usize = 8192;
/// Each work-item has a word in each of four parts.
const OUTPUTS: usize = 4 * 4096;
/// Each takes another variant of a kernel, or leaves lanes empty.
const SHAPES: [[u32; 3]; 7] = [
    [64, 1, 1],
    [37, 1, 1],
    [32, 2, 2],
    [20, 3, 1],
    [8, 4, 2],
    [5, 7, 1],
    [1, 9, 4],
];

const PRELUDE: &str = "#include <gpuintrin.h>
typedef uint32_t u;
typedef u u2 __attribute__((vector_size(8)));
static __gpu_local u shared[128], counter;
static u steps(u n) { return n < 2 ? n + __gpu_thread_id(0) : steps(n / 2) * 3 + steps(n / 3); }
#define GRID (__gpu_num_blocks(0) * __gpu_num_threads(0))
#define START(X, G, ME, ALL) \\
  u x = X, y = __gpu_thread_id(1), z = __gpu_thread_id(2), g = G, row = z * __gpu_num_threads(1) + y; \\
  u items = __gpu_num_threads(0) * __gpu_num_threads(1) * __gpu_num_threads(2), me = ME, all = ALL; \\
  u a = in[all], b = all, c = n, own[6] = {1, 2, 3};
#define IN_A_GROUP \\
  START(__gpu_thread_id(0), __gpu_block_id(0), row * __gpu_num_threads(0) + x, g * items + me) \\
  shared[me] = 0; __gpu_sync_threads();
#define IN_THE_GRID \\
  START(__gpu_block_id(0) * __gpu_num_threads(0) + __gpu_thread_id(0), n / 2, x + y, row * GRID + x)
#define END { out[all] = a, out[4096 + all] = b, out[8192 + all] = c + own[a % 6]; return; }
";

struct Writer {
    random: Rng,
    /// Whether the kernel has lane operations, which make its vectors whole waves.
    has_lanes: bool,
    /// Whether it knows only its place in the grid, so that its groups may be merged.
    ignores_groups: bool,
    counters: Vec<String>,
    labels: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    /// All of a group's work-items get here together.
    Together,
    Apart,
}

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.random.usize(..choices.len())].into()
    }

    fn uniform(&mut self) -> String {
        self.pick(&["n", "g", "(n + g)", "3u", "16u", "7u", "items"])
    }

    /// Mostly keeps a stride from lane to lane, which may break where the value wraps round.
    fn index(&mut self, depth: u32) -> String {
        if depth == 0 {
            let lane = if self.ignores_groups {
                "z"
            } else {
                "__gpu_lane_id()"
            };
            return self.pick(&["x", "x", "all", "me", "b", "y", lane]);
        }
        let (i, k) = (self.index(depth - 1), self.uniform());
        match self.random.u32(..16) {
            0 => format!("({i} + {k})"),
            1 => format!("({i} - {k})"),
            2 => format!("({k} - {i})"),
            3 => format!("({i} * {})", self.random.u32(2..10)),
            4 => format!("({i} / ({k} + 1))"),
            5 => format!("({i} % ({k} + 1))"),
            6 => format!("({i} >> {})", self.random.u32(1..6)),
            7 => format!("({i} & {})", self.pick(&["31", "~15u", "n", "(items - 1)"])),
            8 => format!("(u)((int){i} / (int)({k} + 1))"),
            9 => format!("(u)((int){i} % (int)({k} + 1))"),
            10 => format!("__builtin_elementwise_min({i}, {k} * 4)"),
            11 => format!("(u)__builtin_elementwise_max((int){i}, (int){k})"),
            12 => format!("(u)((uint64_t){i} * 4 >> 2)"),
            14 => format!("(u)((uint64_t){i} {} ({k} + 1))", self.pick(&["/", "%"])),
            13 => format!("(u)((int64_t)(int)({i} + 0x7ffffff8) >> 20)"),
            _ => match self.random.choice(&self.counters) {
                Some(counter) => format!("({i} + {counter})"),
                None => i,
            },
        }
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.pick(&["a", "b", "c", "x", "n"]);
        }
        let (p, q) = (self.value(depth - 1), self.value(depth - 1));
        let steps = self.random.u32(..3);
        let i = self.index(steps);
        match self.random.u32(..14) {
            0 => format!("in[{i} % {INPUTS}]"),
            1 | 2 => format!("({i} < {INPUTS} ? in[{i}] : {p})"),
            3 => format!("({i} < {INPUTS} ? ((const uint8_t *)in)[{i}] : {p})"),
            4 => format!("({i} < {INPUTS} / 2 ? (u)(((const uint64_t *)in)[{i}] >> 7) : {p})"),
            5 => format!("own[{p} % 6]"),
            6 => format!("({p} / ({q} | 1))"),
            7 => format!("(u)((int){p} % (int)({q} % 1000 + 1))"),
            8 => format!("(u)((float)({p} & 0xfff) * 0.5f + (float)({q} & 0xff))"),
            9 => format!("(u)(__builtin_bit_cast(uint64_t, (u2){{{p}, {q}}} + 1) >> 9)"),
            10 => format!("(u)__builtin_popcount({p})"),
            11 => format!("({p} * 33 ^ {q})"),
            _ => format!("({p} + {i})"),
        }
    }

    fn condition(&mut self) -> String {
        match self.random.u32(..4) {
            0 => format!("{} & 1", self.uniform()),
            1 => format!("{} < {}", self.index(1), self.uniform()),
            _ => format!("{} % 3 == 0", self.value(1)),
        }
    }

    fn block(&mut self, depth: u32, flow: Flow) -> String {
        let statements = (0..self.random.u32(1..4)).map(|_| self.statement(depth, flow));
        format!("{{\n{}}}\n", statements.collect::<String>())
    }

    fn repeat(&mut self, times: &str, depth: u32, flow: Flow) -> String {
        let k = format!("k{}", self.counters.len());
        self.counters.push(k.clone());
        let body = self.block(depth, flow);
        let leave = match flow {
            Flow::Together => String::new(),
            Flow::Apart => {
                let (condition, way) = (self.condition(), self.pick(&["break", "continue"]));
                format!("if ({condition}) {way};\n{}", self.block(0, flow))
            }
        };
        self.counters.pop();
        format!("for (u {k} = 0, end = {times} % 5; {k} < end; {k}++) {{\n{body}{leave}}}\n")
    }

    fn statement(&mut self, depth: u32, flow: Flow) -> String {
        let (to, value, condition) = (self.pick(&["a", "b", "c"]), self.value(2), self.condition());
        let (together, inner) = (flow == Flow::Together, depth.saturating_sub(1));
        match self.random.u32(if depth == 0 { 0..9 } else { 2..18 }) {
            0 => format!("own[{} % 6] = {value};\n", self.value(0)),
            1 => format!("out[12288 + all] += {value};\n"),
            2 => format!("b = {};\n", self.index(2)),
            3 if !self.ignores_groups => format!("{to} += steps({value} % 9);\n"),
            4 | 5 if together => format!(
                "shared[me] = {value}; __gpu_sync_threads();\n\
                 {to} += shared[{} % items]; __gpu_sync_threads();\n",
                self.index(2)
            ),
            6 if together => format!(
                "counter = 0; __gpu_sync_threads();\n\
                 if ({condition}) __atomic_fetch_add(&counter, {value}, __ATOMIC_RELAXED);\n\
                 __gpu_sync_threads(); {to} ^= counter; __gpu_sync_threads();\n"
            ),
            7 | 8 if together && self.has_lanes => {
                let operation = self.pick(&[
                    "__gpu_lane_sum_u32(some, v)",
                    "__gpu_lane_scan_u32(some, v)",
                    "__gpu_shuffle_idx_u32(some, c, v, 8)",
                    "__gpu_read_first_lane_u32(some, v)",
                    "(u)__gpu_match_any_u32(some, v % 4)",
                    "(u)__gpu_match_all_u32(some, v / 0xf0000000)",
                    "__gpu_lane_sum_u32(__gpu_match_any_u32(some, v % 3), v)",
                ]);
                format!(
                    "{{ u v = {value}, takes_part = {condition};\n\
                     uint64_t some = __gpu_ballot(~0ull, takes_part);\n\
                     if (takes_part) {to} += {operation};\n__gpu_sync_lane(~0ull); }}\n"
                )
            }
            9 | 10 => {
                let [then, otherwise] = [(); 2].map(|()| self.block(inner, Flow::Apart));
                format!("if ({condition}) {then} else {otherwise}")
            }
            11 => format!("if ({} & 1) {}", self.uniform(), self.block(inner, flow)),
            12 => {
                let times = self.uniform();
                self.repeat(&times, inner, flow)
            }
            13 => self.repeat(&value, inner, Flow::Apart),
            14 => {
                let [one, two] = [(); 2].map(|()| self.block(inner, Flow::Apart));
                format!(
                    "switch ({value} % 4) {{ case 0: {one} case 2: {two} break; case 3: c++; }}\n"
                )
            }
            // A loop with two ways in.
            15 => {
                self.labels += 1;
                let (l, body) = (self.labels, self.block(inner, Flow::Apart));
                format!(
                    "{{ u left = 3; if ({condition}) goto in{l};\n\
                     while (left--) {{ a += left; in{l}: {body} }} }}\n"
                )
            }
            16 if !together => format!("if ({condition} && a % 4 == 0) END\n"),
            17 => format!("for (u i = all; i < n * 99; i += GRID) {to} += in[i] ^ {value};\n"),
            _ => format!("{to} = {value};\n"),
        }
    }
}

fn kernels(random: &mut Rng) -> Vec<String> {
    let kernel = |number| {
        let mut writer = Writer {
            random: random.fork(),
            has_lanes: number % 3 == 0,
            ignores_groups: number % 3 == 1,
            counters: Vec::new(),
            labels: 0,
        };
        let (start, body) = match writer.ignores_groups {
            true => ("IN_THE_GRID", writer.block(number as u32 / 5, Flow::Apart)),
            false => (
                "IN_A_GROUP",
                [(); 2].map(|()| writer.block(2, Flow::Together)).concat(),
            ),
        };
        format!(
            "__gpu_kernel void k{number}(u *out, const u *in, u n) {{\n{start}\n{body}END\n}}\n"
        )
    };
    (0..KERNELS).map(kernel).collect()
}

fn compare(d: Device, random: &mut Rng) {
    let (folder, kernels) = (Folder::new(), kernels(random));
    folder.write("k.c", &(PRELUDE.to_owned() + &kernels.concat()));
    let lanes = if random.bool() {
        "-mwavefrontsize64"
    } else {
        "-w"
    };
    let build = |level| d.try_load(&folder.build("cpu", &["k.c", "-w", lanes, level]));
    let programs = ["-O2", "-O0"].map(|level| build(level).unwrap());
    let inputs = Vec::from_iter((0..4 * INPUTS).map(|_| random.u8(..)));
    let inputs = d.alloc_with(OL_ALLOC_TYPE_DEVICE, &inputs);
    for (number, source) in kernels.iter().enumerate() {
        let name = format!("k{number}");
        for shape in SHAPES {
            let n = random.u32(..40);
            let [vectors, alone] = programs.each_ref().map(|program| {
                let out = d.zeroed(OL_ALLOC_TYPE_DEVICE, 4 * OUTPUTS);
                let arguments = args![out.ptr(), inputs.ptr(), n];
                d.launch(
                    None,
                    program.kernel(&name),
                    Grid::cube([GROUPS, 1, 1], shape),
                    arguments,
                );
                out.read::<u32>(OUTPUTS)
            });
            let wrong = vectors.iter().zip(&alone).position(|(a, b)| a != b);
            assert!(
                wrong.is_none(),
                "{source}\n{name} {lanes} {shape:?}, n = {n}: word {wrong:?} differs"
            );
        }
    }
}

pub fn register(s: &mut Suite) {
    s.group("cpu_vectors");
    s.test("random_kernels_agree_with_their_unoptimised_builds", |d| {
        campaign::each_seed(|seed| compare(d, &mut Rng::with_seed(seed)));
    })
    .on(CPU)
    .through(22);
}
