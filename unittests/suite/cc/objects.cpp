// C++ that needs help from the compiler's runtime, and arguments that C does not have.
#include <gpuintrin.h>

extern "C" int from_c(void);
int *farewell;

struct Shape {
  virtual int corners() const = 0;
};

struct Polygon : Shape {
  int count;
  explicit Polygon(int n) : count(n) {}
  ~Polygon() { *farewell = *farewell * 10 + count; }
  int corners() const override { return count; }
};

static Polygon triangle(3), square(from_c());

struct Tag {};

struct Base {
  short small[9];
  static const long unstored = 0;
};

struct Derived : Base {
  short last;
  long get() const { return last; }
};

template <typename T> __gpu_kernel void fill(T *out, T value) { *out = value; }
template __gpu_kernel void fill<int>(int *, int);

extern "C" __gpu_kernel void objects(int &out, Tag, Derived derived, bool pick, int *last_words) {
  static Polygon pentagon(from_c() + 1);
  const Shape &shape = pick ? square : triangle;
  out = shape.corners() * 100 + pentagon.corners() * 10 + derived.get();
  farewell = last_words;
}
