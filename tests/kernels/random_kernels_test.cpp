#include "kernels/compiled_kernels.h"
#include "kernels/random_kernel.h"

namespace cuda_doctor::kernel_tests {

struct RandomKernel {
  Statements statements;
  int group_size;
  std::string source;

  bool is_faulty(int n) const { return Simulation(statements, n, group_size).is_faulty(); }
  bool can_be_faulty() const {
    for (int n = 0; n <= 3 * kRandomBlock; ++n) {
      if (is_faulty(n)) return true;
    }
    return false;
  }
};

struct Score {
  int faulty = 0;
  int found = 0;
  int cleared_wrongly = 0;
  int right = 0;
  int cleared = 0;

  void add(bool is_faulty, const SyncFacts& facts) {
    const bool is_cleared =
        facts.faults.empty() && facts.barriers.undecided + facts.warp_operations.undecided == 0;
    ++(is_faulty ? faulty : right);
    if (!facts.faults.empty()) ++found;
    if (is_cleared) ++(is_faulty ? cleared_wrongly : cleared);
  }
  std::string text() const {
    return fmt::format("{} of {} faulty found, {} called clean; {} of {} right ones decided", found,
                       faulty, cleared_wrongly, cleared, right);
  }
};

// Set CUDA_DOCTOR_KERNEL_SEED for other kernels.
TEST_CASE("random kernels raise no false alarm, and most of their faults are found") {
  constexpr int kKernels = 300;
  std::mt19937 random(std::atoi(environment_variable("CUDA_DOCTOR_KERNEL_SEED").c_str()));
  std::vector<RandomKernel> kernels;
  std::string source;
  for (int index = 0; index < kKernels; ++index) {
    const bool is_of_warps = index % 4 == 0;
    RandomKernel kernel{random_statements(random, 3, false), is_of_warps ? 32 : kRandomBlock};
    std::string functions;
    const std::string body =
        source_of(kernel.statements, is_of_warps ? "__syncwarp()" : "__syncthreads()", functions);
    kernel.source = fmt::format(
        "namespace n{0} {{\n{1}extern \"C\" __global__ void k{0}(int* out, int n) {{\n"
        "const int t = threadIdx.x, i = 0;\n{2}}}\n}}\n",
        index, functions, body);
    source += kernels.emplace_back(kernel).source;
  }
  CompiledKernels compiled(source);

  Score given;
  Score unknown;
  for (int index = 0; index < kKernels; ++index) {
    const RandomKernel& kernel = kernels[index];
    const std::string name = fmt::format("k{}", index);
    INFO(kernel.source);
    for (const int n : {7, 64, 97}) {
      CAPTURE(n);
      const SyncFacts facts = compiled.check(name, {ptx::Dim3{kRandomBlock}, {}, {{1, 0, 4, n}}});
      given.add(kernel.is_faulty(n), facts);
      for (const SyncFault& fault : facts.faults)
        CHECK((kernel.is_faulty(n) && fault.premises.count() == 0));
    }
    const SyncFacts facts = compiled.check(name, {ptx::Dim3{kRandomBlock}});
    const bool can_be_faulty = kernel.can_be_faulty();
    unknown.add(can_be_faulty, facts);
    for (const SyncFault& fault : facts.faults) {
      const std::vector<ArgumentValue>& witness = fault.premises.arguments;
      CHECK(
          (witness.empty() ? can_be_faulty : kernel.is_faulty(static_cast<int>(witness[0].value))));
    }
  }
  MESSAGE("argument given: ", given.text());
  MESSAGE("argument unknown: ", unknown.text());
  CHECK(given.found > given.faulty * 0.8);
  // What is left are kernels in which all who come to the barrier return soon after.
  CHECK(given.cleared_wrongly < given.faulty * 0.05);
  CHECK(given.cleared > given.right * 0.95);
  CHECK(unknown.found > unknown.faulty * 0.8);
}

}  // namespace cuda_doctor::kernel_tests
