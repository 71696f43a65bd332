#include <doctest/doctest.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include "layout/windows/record_dump.h"
#include "probes/gather/program_output.h"
#include "probes/gather/workbench.h"

namespace cuda_doctor::probe_outputs_test {

using End = ProcessResult::End;

TEST_CASE("whatever sizes and places a layout probe prints are read back") {
  CHECK(rc::check([](std::uint16_t host, std::uint16_t device, const std::vector<short>& bits) {
    std::string output = fmt::format("type n::Pair<int, 2>: host {}, device {}\n", host, device);
    for (const short bit : bits) output += fmt::format("  member B::m: host 8, device {}\n", bit);
    const ProbeRun run = read_probe_run({End::exited, 1, output + "host and device differ\n"});
    RC_ASSERT(run.end == ProbeRun::End::failed);
    const SeenType& type = run.types.at(0);
    RC_ASSERT(type.name == "n::Pair<int, 2>" && type.host_size == host &&
              type.device_size == device);
    RC_ASSERT(type.places.size() == bits.size());
    for (std::size_t i = 0; i < bits.size(); ++i) RC_ASSERT(type.places[i].device == bits[i]);
  }));
}

TEST_CASE("whatever GPUs the driver lists are read back") {
  CHECK(rc::check([](std::uint16_t version, const std::vector<std::uint8_t>& archs) {
    std::string output = fmt::format("cuda version: {}\n", version);
    for (const int sm : archs) output += fmt::format("gpu sm_{0}: NVIDIA X{0}: 8 GB\n", sm);
    const Driver driver = read_driver_answer(output + "status: 0\n");
    RC_ASSERT(driver.cuda_version == version && driver.gpus.size() == archs.size());
    for (std::size_t i = 0; i < archs.size(); ++i) {
      RC_ASSERT(driver.gpus[i].arch == fmt::format("sm_{}", archs[i]));
      RC_ASSERT(driver.gpus[i].name == fmt::format("NVIDIA X{}: 8 GB", archs[i]));
    }
  }));
}

TEST_CASE("whatever members clang's dump places are read back") {
  CHECK(rc::check([](std::uint16_t size, const std::vector<std::uint16_t>& bits) {
    std::string dump = "*** Dumping AST Record Layout\n         0 | struct S\n";
    for (const int bit : bits) {
      const std::string place = bit % 8 == 0 ? "" : fmt::format(":{}-7", bit % 8);
      dump +=
          fmt::format("{:>6}{} |   struct M m{}\n     0 |     int inner\n", bit / 8, place, bit);
    }
    const Layout layout =
        read_record_layouts(dump + fmt::format("  | [sizeof={}, align=4,\n", size)).at(0).second;
    RC_ASSERT(layout.size == size && layout.members.size() == bits.size());
    for (std::size_t i = 0; i < bits.size(); ++i) {
      RC_ASSERT(layout.members[i].name == fmt::format("m{}", bits[i]));
      RC_ASSERT(layout.members[i].bit_offset == bits[i]);
    }
  }));
}

TEST_CASE("arbitrary output never passes for a good run, a GPU or a layout") {
  CHECK(rc::check([](const std::string& output) {
    RC_ASSERT(read_probe_run({End::exited, 1, output}).end != ProbeRun::End::passed);
    RC_ASSERT(read_driver_answer(output).state == Driver::State::unknown);
    RC_ASSERT(read_record_layouts(output).empty());
  }));
}

TEST_CASE("the launch probe's limits and refused launches are read") {
  const ProbeRun run = read_probe_run(
      {End::exited, 0,
       "limit grid_x: 2147483647\npassed\n"
       "past grid_y: kernel skipped, synchronize cudaSuccess, last error cudaErrorInvalidValue\n"});
  CHECK(run.end == ProbeRun::End::passed);
  CHECK(run.limits.at(0).second == 2147483647);
  CHECK_FALSE(run.launches.at(0).kernel_ran);
  CHECK(run.launches.at(0).last_error == "cudaErrorInvalidValue");
}

TEST_CASE("a CUDA error, a crash and a hang are told from a wrong result") {
  const std::string error = "a.cu:7: cudaErrorNoKernelImageForDevice (no kernel image) from f()\n";
  CHECK(read_probe_run({End::exited, 2, error}).cuda_error == "cudaErrorNoKernelImageForDevice");
  CHECK(read_probe_run({End::signalled, 11}).end == ProbeRun::End::fault);
  CHECK(read_probe_run({End::timed_out, 60}).end == ProbeRun::End::fault);
  CHECK(read_probe_run({End::exited, 127, "libfoo.so: not found"}).end == ProbeRun::End::fault);
}

TEST_CASE("nvcc's own trouble is told from a refusal of the code") {
  using Outcome = UnitScan::Outcome;
  for (const char* output : {"nvcc error   : 'cicc' died due to signal 9 (Kill signal)",
                             "a.ii: fatal error: closing file: No space left on device", ""}) {
    CHECK(outcome_of_nvcc({End::exited, 1, output}).outcome == Outcome::fault);
  }
  CHECK(outcome_of_nvcc({End::exited, 139, "a"}).outcome == Outcome::fault);
  CHECK(outcome_of_nvcc({End::exited, 255, "ptxas error : x"}).outcome == Outcome::rejected);
}

TEST_CASE("the driver's answer gives GPUs only if it ends well") {
  const std::string start = "cuda version: 12040\ngpu sm_90: NVIDIA H100 80GB HBM3\n";
  const Driver driver = read_driver_answer(start + "status: 0\n");
  CHECK(driver.cuda_version == 12040);
  CHECK(driver.gpus.at(0).name == "NVIDIA H100 80GB HBM3");
  CHECK(read_driver_answer(start).gpus.empty());
  CHECK(read_driver_answer("cuda version: 0\nstatus: 34\n").error == 34);
  CHECK(read_driver_answer("no library: not found\n").state == Driver::State::absent);
}

TEST_CASE("clang's dump gives inherited members, and not the members of members") {
  const auto records = read_record_layouts(R"(
*** Dumping AST Record Layout
         0 | struct Outer<int, 2>
         0 |   struct Base (base)
         0 |     (Base vbtable pointer)
         8 |     int inherited
        12 |   struct Matrix<float> whole
        12 |     struct Empty (base) (empty)
        12 |     float * part
    20:3-7 |   unsigned int bits
        24 |   struct Empty policy (empty)
           | [sizeof=32, dsize=25, align=8,
           |  nvsize=25, nvalign=4]
)");
  REQUIRE(records.size() == 1);
  const Layout& layout = records[0].second;
  CHECK(records[0].first == "Outer<int, 2>");
  CHECK(layout.size == 32);
  CHECK(layout.alignment == 8);
  std::string places;
  for (const Member& member : layout.members) {
    places += fmt::format("{}@{} ", member.name, member.bit_offset);
  }
  CHECK(places == "inherited@64 whole@96 bits@163 policy@192 ");
}

}  // namespace cuda_doctor::probe_outputs_test
