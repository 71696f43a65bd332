#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidcheck.h>

#include "cuda/launch_limits.h"
#include "kernels/launch/device_code.h"
#include "kernels/launch/dump_reader.h"

namespace cuda_doctor::launch_dump_test {

std::string marker(std::string_view text, const std::vector<std::string>& inputs) {
  return fmt::format("  __asm__ __volatile__(\"{}\" :  : \"r\" {});\n", text,
                     fmt::join(inputs, ", \"r\" "));
}

std::string block(int number, const std::string& statements, const std::vector<int>& successors) {
  return fmt::format(
      ";;   basic block {}, loop depth 0\n;;    pred:       2\n{};;    succ:       {}\n\n", number,
      statements, fmt::join(successors, "\n;;                "));
}

std::string dump_of(const std::string& blocks) {
  return "\nReclaiming functions:\nSymbol table:\n\n"
         "table/7 (table) @0x7f\n  Type: variable definition analyzed\n"
         "cudaDeviceGetAttribute/5 (cudaDeviceGetAttribute) @0x7f\n  Type: function\n"
         "main/3 (main) @0x7f\n  Type: function definition analyzed\n"
         "  Function flags: count:1 (estimated locally) body\n"
         "i main ()\n{\n  i local[4];\n  i named_1;\n\n" +
         blocks + "}\n";
}

std::string launch_of(const std::string& argument) {
  return marker("@launch", {"0", "1", "1", "1", "32", "1", "1", "0"}) +
         marker("@scalar", {"0", argument}) + "  __asm__ __volatile__(\"@kernel _Z1k\");\n";
}

TEST_CASE("each launch of a dump comes out with its kernel and its constants") {
  CHECK(rc::check([] {
    std::string blocks;
    std::vector<std::vector<std::optional<std::int64_t>>> wanted(*rc::gen::inRange(1, 6));
    for (int site = 0; site < std::ssize(wanted); ++site) {
      std::vector<std::string> inputs{std::to_string(site)};
      for (int index = 0; index < 7; ++index) {
        const auto value = *rc::gen::arbitrary<std::uint32_t>();
        const bool is_known = *rc::gen::arbitrary<bool>();
        wanted[site].push_back(is_known ? std::optional<std::int64_t>(value) : std::nullopt);
        inputs.push_back(is_known ? std::to_string(value)
                                  : *rc::gen::element<std::string>("_4", "n_2(D)", "n.1_3"));
      }
      const auto noise = *rc::gen::element<std::string>(
          "", "  puts (\"a = b; (\\\" , }\");\n", "  local ={v} {CLOBBER(eol)};\n", "<L3>:\n");
      // The arguments lie in a later block, which may stand first in the text.
      const int first = 2 * site + 2;
      const std::string start = block(first, marker("@launch", inputs) + noise, {first + 1});
      const std::string end =
          block(first + 1, fmt::format("  __asm__ __volatile__(\"@kernel _Z1k{}\");\n", site),
                {first + 2});
      blocks += *rc::gen::arbitrary<bool>() ? start + end : end + start;
    }
    const HostLaunches host = read_launch_dump(dump_of(blocks));
    RC_ASSERT(host.launches.size() == wanted.size());
    for (const HostLaunch& launch : host.launches) {
      const auto& [grid, size] = std::tie(launch.grid, launch.block);
      const std::vector seen{
          grid[0], grid[1], grid[2], size[0], size[1], size[2], launch.shared_bytes};
      RC_ASSERT(static_cast<bool>(seen == wanted.at(launch.site)));
      RC_ASSERT(launch.kernel == fmt::format("_Z1k{}", launch.site));
    }
  }));
}

TEST_CASE("a pointer is the host's through casts and offsets, but not through a load") {
  const std::vector<std::pair<std::string, HostMemory>> sources = {
      {"malloc (16)", HostMemory::from_malloc},
      {"_Znam (_99)", HostMemory::from_new},
      {"&local[1]", HostMemory::stack},
      {"&MEM <i[4]> [(void *)&table + 4B]", HostMemory::global}};
  const std::vector<std::string> keeping = {"  _{1} = (i *) _{0};\n", "  _{1} = _{0} + _99;\n",
                                            "  _{1} = &_{0}->member;\n",
                                            "  # _{1} = PHI <0B(2), _{0}(3)>\n"};
  const std::vector<std::string> losing = {
      "  _{1} = *_{0};\n", "  _{1} = MEM[(i * *)_{0} + 8B];\n", "  _{1} = pin (_{0});\n",
      "  # _{1} = PHI <p_2(D)(2), _{0}(3)>\n", "  named_1 = _{0};\n  _{1} = named_1;\n"};
  CHECK(rc::check([&] {
    const auto [source, memory] = *rc::gen::elementOf(sources);
    std::string statements = fmt::format("  _1 = {};\n", source);
    const int last = *rc::gen::inRange(1, 8);
    const int lost_at = *rc::gen::inRange(1, 12);
    for (int step = 1; step < last; ++step) {
      const std::string form = *rc::gen::elementOf(step == lost_at ? losing : keeping);
      statements += fmt::format(fmt::runtime(form), step, step + 1);
    }
    statements += launch_of(fmt::format("_{}", last));
    const auto pointers =
        read_launch_dump(dump_of(block(2, statements, {}))).launches.at(0).pointers;
    RC_ASSERT(pointers.size() == (lost_at < last ? 0U : 1U));
    for (const HostPointer& pointer : pointers) RC_ASSERT(pointer.memory == memory);
  }));
}

TEST_CASE("a condition guards only the launches that one of its ways avoids") {
  const std::string asks =
      "  cudaDeviceGetAttribute (&named_1, 1, 0);\n  _1 = named_1;\n  if (_1 > 2047)\n";
  const HostLaunches host = read_launch_dump(dump_of(
      block(2, asks, {3, 4}) + block(3, launch_of("0B"), {4}) + block(4, launch_of("&table"), {})));
  REQUIRE(host.launches.size() == 2);
  CHECK(host.launches[0].guards.asks_device);
  CHECK(host.launches[0].guards.bounds == std::set<std::int64_t>{2047});
  CHECK_FALSE(host.launches[1].guards.asks_device);
}

TEST_CASE("a damaged dump gives no launch that it does not hold") {
  const std::string whole = dump_of(block(2, "  _1 = malloc (4);\n  if (_1 != 0B)\n", {3, 2}) +
                                    block(3, launch_of("_1"), {}));
  CHECK(rc::check([&] {
    std::string dump = whole;
    for (int cuts = *rc::gen::inRange(1, 4); cuts > 0; --cuts) {
      const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, dump.size()));
      dump.replace(at, *rc::gen::inRange(0, 20),
                   *rc::gen::element<std::string>("", "(", "\"", "\n", " = ", "\\", "MEM[("));
    }
    RC_ASSERT(read_launch_dump(dump).launches.size() <= 1U);
  }));
  CHECK_FALSE(read_launch_dump(whole.substr(0, whole.size() - 2)).is_read);
}

TEST_CASE("ptxas's counts go to the kernel that it names before them") {
  const auto kernels = read_kernel_resources(
      "ptxas error   : Entry function 'c' uses too much shared data (0x10000 bytes, 0xc000 max)\n"
      "ptxas info    : Compiling entry function 'a' for 'sm_80'\n"
      "ptxas info    : Used 96 registers, used 1 barriers, 4096 bytes smem, 368 bytes cmem[0]\n"
      "ptxas info    : Compiling entry function 'b' for 'sm_80'\r\n"
      "ptxas info    : Used 8 registers, 360 bytes cmem[0]\r\n");
  CHECK(kernels.at("a").registers == 96);
  CHECK(kernels.at("a").shared_bytes == 4096);
  CHECK(kernels.at("b").shared_bytes == 0);
  CHECK(kernels.at("c").is_refused);
  CHECK(kernels.at("c").shared_bytes == 65536);
}

TEST_CASE("registers are handed out to whole groups of four warps") {
  CHECK(most_registers(80, 256) == 255);
  CHECK(most_registers(80, 257) == 168);
  CHECK(most_registers(80, 800) == 72);
  CHECK(most_registers(80, 1024) == 64);
  CHECK(most_registers(53, 1024) == 32);
}

}  // namespace cuda_doctor::launch_dump_test
