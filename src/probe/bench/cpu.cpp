// The same products on the CPU: with the system's OpenBLAS or MKL, or else with Eigen.
#include <future>

#include "src/probe/bench/cpu_product.h"
#include "src/probe/bench/product.h"
#include "src/probe/probes.h"

namespace cudoctor::probe {
namespace {

using bench::Multiplier;

constexpr int kByColumns = 102;
constexpr int kAsItIs = 111;

template <typename Real>
using Gemm = void (*)(int, int, int, int, int, int, Real, const Real*, int, const Real*, int, Real,
                      Real*, int);
template <typename Real>
using Columns = void (*)(std::size_t, std::size_t, const Real*, const Real*, Real*);

template <typename Real>
std::pair<Columns<Real>, const char*> eigen() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return {bench::avx2::multiply, "Eigen with AVX2"};
#endif
  return {bench::portable::multiply, "Eigen"};
}

template <typename Real>
void multiply_with_eigen(std::size_t size, const Real* left, const Real* right, Real* product) {
  const std::size_t threads = usable_processors();
  std::vector<std::future<void>> parts;
  for (std::size_t part = 0; part < threads; ++part) {
    const std::size_t first = size * part / threads;
    parts.push_back(std::async(std::launch::async | std::launch::deferred, eigen<Real>().first,
                               size, size * (part + 1) / threads - first, left,
                               right + first * size, product + first * size));
  }
  for (auto& part : parts) part.get();
}

template <typename Real>
void measure(const Session& session, const Library& blas) {
  const auto gemm = reinterpret_cast<Gemm<Real>>(
      blas.handle != nullptr ? find_symbol(blas, sizeof(Real) == 4 ? "cblas_sgemm" : "cblas_dgemm")
                             : nullptr);
  std::vector<Real> product;
  std::size_t size = 0;
  const Real* left = nullptr;
  const Real* right = nullptr;
  const Multiplier<Real> multiplier{
      [&](std::size_t new_size, const Real* new_left, const Real* new_right) {
        std::tie(size, left, right) = std::tuple(new_size, new_left, new_right);
        product.resize(size * size);
        return true;
      },
      [&] {
        const int n = static_cast<int>(size);
        gemm != nullptr ? gemm(kByColumns, kAsItIs, kAsItIs, n, n, n, 1, left, n, right, n, 0,
                               product.data(), n)
                        : multiply_with_eigen(size, left, right, product.data());
        return true;
      },
      [&](Real* target) {
        std::copy(product.begin(), product.end(), target);
        return true;
      }};
  measure_product(session, multiplier, bench::kFullSize, bench::Seconds(1.8));
}

}  // namespace

void bench_cpu() {
  const Session session;
  Library blas;
  std::string name = eigen<float>().second;
  for (const auto& [file, known_as] : blas_libraries()) {
    const Library library = open_library(file);
    if (library.handle == nullptr || find_symbol(library, "cblas_sgemm") == nullptr) continue;
    blas = library;
    name = known_as;
    break;
  }
  session.report("library", name);
  session.report("threads", static_cast<std::int64_t>(usable_processors()));
  measure<float>(session, blas);
  measure<double>(session, blas);
}

}  // namespace cudoctor::probe
