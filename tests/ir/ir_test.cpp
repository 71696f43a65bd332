#include <doctest/doctest.h>
#include <fmt/ranges.h>
#include <rapidcheck.h>

#include "ir/inlining.h"
#include "ir/launch_reader.h"
#include "ir/sides.h"

namespace cuda_doctor::ir_test {

constexpr std::string_view kDeviceCode = R"(
define void @k(ptr byval(%struct.P) %p) !dbg !1 {
entry:
  %last7 = getelementptr inbounds %struct.P, ptr %p, i32 0, i32 1, !dbg !8
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{ptr @k, !"kernel", i32 1}
!1 = distinct !DISubprogram(name: "k", file: !2, line: 3, type: !3)
!2 = !DIFile(filename: "caf\C3\A9, 1.cu", directory: "/a\\b")
!3 = !DISubroutineType(types: !4)
!4 = !{null, !5}
!5 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "P<1, 2>", file: !2, line: 2, size: 64, elements: !6)
!6 = !{!7}
!7 = !DIDerivedType(tag: DW_TAG_member, name: "last", baseType: !9, size: 3, offset: 33, flags: DIFlagPublic | DIFlagBitField)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
)";

std::string launch_with(const std::string& before, const std::string& sizes,
                        const std::string& pointer) {
  return fmt::format(R"(@table = global [4 x i32] zeroinitializer
declare ptr @malloc(i64)
define void @run(ptr %given, i32 %n) {{
entry:
  %local.i = alloca [4 x i32], align 16
{}  tail call void asm sideeffect "@launch", "r,r"(i32 0, {}) #1, !srcloc !5
  invoke void @"other, (odd"(ptr dereferenceable(4) null)
          to label %next unwind label %next

next:
  call void asm sideeffect "@bytes", "r,r,r"(i32 0, i32 0, ptr nonnull {})
  call void asm sideeffect "@kernel _Z1k", ""()
  ret void
}}
)",
                     before, sizes, pointer);
}

TEST_CASE("a list comes apart at the commas outside brackets and strings") {
  CHECK(rc::check([] {
    const auto items = *rc::gen::container<std::vector<std::string>>(
        rc::gen::element<std::string>("i32 1", "<{ ptr, i8 }> %a", "ptr @\"a, (b\"", "[ %a, %b ]",
                                      "ptr getelementptr (i8, ptr @g, i64 4)"));
    const std::string text = fmt::to_string(fmt::join(items, ", "));
    RC_ASSERT(std::ranges::equal(ir::split_list(text), items));
  }));
}

TEST_CASE("a kernel's types are read from the debug information") {
  const DeviceSide side = ir::device_side_of(ir::read_module(kDeviceCode), "");
  const Record& record = side.lowered.graph.at(side.lowered.kernels.at("k").at(0).record);
  CHECK(record.name == "P<1, 2>");
  CHECK(record.location == Location{"/a\\b/café, 1.cu", 2});
  CHECK(record.size == 8);
  CHECK(record.fields.at(0).bit_offset == 33);
  CHECK(record.fields.at(0).bit_width == 3);
  CHECK(side.lowered.uses_member("last"));
}

TEST_CASE("the constant sizes of a launch come out, without a sign") {
  CHECK(rc::check([] {
    std::vector<std::optional<std::int64_t>> wanted;
    std::vector<std::string> sizes;
    for (int index = 0; index < 7; ++index) {
      const auto value = *rc::gen::arbitrary<std::int32_t>();
      const bool is_known = *rc::gen::arbitrary<bool>();
      wanted.push_back(is_known ? std::optional<std::int64_t>(static_cast<std::uint32_t>(value))
                                : std::nullopt);
      sizes.push_back(is_known ? fmt::format("i32 {}", value) : "i32 %n");
    }
    const std::string text = launch_with("", fmt::to_string(fmt::join(sizes, ", ")), "null");
    const HostLaunch launch = ir::read_launches(ir::read_module(text)).launches.at(0);
    const auto& [grid, block] = std::tie(launch.grid, launch.block);
    const std::vector seen{
        grid[0], grid[1], grid[2], block[0], block[1], block[2], launch.shared_bytes};
    RC_ASSERT(static_cast<bool>(seen == wanted));
    RC_ASSERT(launch.kernel == "_Z1k");
  }));
}

TEST_CASE("a pointer into host memory is followed through offsets, and lost at a load") {
  const std::vector<std::pair<std::string, std::optional<HostMemory>>> sources = {
      {"getelementptr i8, ptr %local.i, i64 4", HostMemory::stack},
      {"getelementptr i8, ptr getelementptr (i8, ptr @table, i64 4), i64 4", HostMemory::global},
      {"call noalias dereferenceable_or_null(8) ptr @malloc(i64 8)", HostMemory::from_malloc},
      {"getelementptr i8, ptr %given, i64 4", std::nullopt}};
  CHECK(rc::check([&] {
    auto [source, memory] = *rc::gen::elementOf(sources);
    std::string steps = fmt::format("  %0 = {}\n", source);
    const int last = *rc::gen::inRange(0, 6);
    for (int step = 0; step < last; ++step) {
      const auto form = *rc::gen::element<std::string>(
          "getelementptr inbounds i8, ptr %{}, i64 8", "select i1 %c, ptr %{}, ptr null",
          "phi ptr [ %{}, %a ], [ null, %b ]", "load ptr, ptr %{}, align 8");
      if (form.starts_with("load")) memory.reset();
      steps += fmt::format("  %{} = {}\n", step + 1, fmt::format(fmt::runtime(form), step));
    }
    const std::string text = launch_with(steps, "i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i64 0",
                                         fmt::format("%{}", last));
    const auto pointers = ir::read_launches(ir::read_module(text)).launches.at(0).pointers;
    RC_ASSERT(static_cast<bool>(
        (pointers.empty() ? std::nullopt : std::optional(pointers[0].memory)) == memory));
  }));
}

TEST_CASE("damaged code gives no more than whole code") {
  const std::string whole = std::string(kDeviceCode) +
                            launch_with("  %0 = phi ptr [ null, %a ]\n",
                                        "i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i64 0", "%0");
  CHECK(rc::check([&] {
    std::string text = whole;
    for (int cut = 0; cut < 4; ++cut) {
      text.erase(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size())),
                 *rc::gen::inRange<std::size_t>(1, 30));
    }
    const ir::Module module = ir::read_module(text);
    RC_ASSERT(ir::device_side_of(module, "").lowered.graph.size() <= 1U);
    RC_ASSERT(ir::read_launches(module).launches.size() <= 1U);
    RC_ASSERT(ir::ready_for_optimiser(module).size() >= text.size());
  }));
}

}  // namespace cuda_doctor::ir_test
