// The processor's arithmetic limit: how many AVX2 instructions of a kind it does in a CPU-second when none
// waits for another. It prints a JSON line for each kind, and one for AVX-512 arithmetic if the processor has that.
#include <cstdio>
#include <ctime>

// Each writes its own register and reads only ymm15, so that no instruction depends on an earlier one.
#define FOUR(a, b, c, d) a ", %%ymm0\n" b ", %%ymm1\n" c ", %%ymm2\n" d ", %%ymm3\n"
#define ADD "vaddps %%ymm15, %%ymm15"
#define MULTIPLY "vmulps %%ymm15, %%ymm15"
#define DIVIDE "vdivps %%ymm15, %%ymm15"
#define ROOT "vsqrtps %%ymm15"

#define MEASURE(name, four)                                                                       \
  Measure(name, [] {                                                                              \
    asm volatile("vbroadcastss %0, %%ymm15\n.rept %c1\n" four ".endr\n"                           \
                 :                                                                                \
                 : "m"(kOperand), "i"(kRepeats)                                                   \
                 : "xmm0", "xmm1", "xmm2", "xmm3", "xmm15");                                      \
  })

namespace {

constexpr float kOperand = 1.2345678f;
constexpr int kRepeats = 64, kCalls = 10000;

template <typename Block>
void Measure(const char* name, Block block) {
  double instructions = 0, seconds = 0;
  for (const std::clock_t start = std::clock(); seconds < 0.3; instructions += 4 * kRepeats * kCalls) {
    for (int i = 0; i < kCalls; i++) block();
    seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
  }
  std::printf(R"({"workload":"%s","steps_per_second":%.0f})" "\n", name, instructions / seconds);
}

}  // namespace

int main() {
  MEASURE("arithmetic", FOUR(ADD, MULTIPLY, ADD, MULTIPLY));
  MEASURE("divide", FOUR(DIVIDE, DIVIDE, DIVIDE, DIVIDE));
  MEASURE("root", FOUR(ROOT, ROOT, ROOT, ROOT));
#ifdef __AVX512F__
  Measure("arithmetic-512", [] {
    asm volatile("vbroadcastss %0, %%zmm15\n.rept %c1\n"
                 "vaddps %%zmm15, %%zmm15, %%zmm0\nvmulps %%zmm15, %%zmm15, %%zmm1\n"
                 "vaddps %%zmm15, %%zmm15, %%zmm2\nvmulps %%zmm15, %%zmm15, %%zmm3\n.endr\n"
                 :
                 : "m"(kOperand), "i"(kRepeats)
                 : "xmm0", "xmm1", "xmm2", "xmm3", "xmm15");
  });
#endif
}
