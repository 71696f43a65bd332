#include "ir/launch_marks.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include "ir/edits.h"
#include "ir/sides.h"
#include "kernels/launch/data_flow.h"
#include "layout/members.h"
#include "util/text.h"

namespace cuda_doctor::ir {
namespace {

constexpr std::int64_t kMostMarkedBytes = 1024;

// Each takes the arguments of the runtime's function that it stands in for, so that the calling
// convention need not be known here. `$` stands for a long prefix.
constexpr std::string_view kMarkerFunctions = R"(
# 1 "<cuda-doctor-markers>" 3
#define $marker extern "C" inline __attribute__((used, always_inline, nodebug, nothrow))
extern "C" int $status() __attribute__((nothrow));
extern "C" void* $memory() __attribute__((nothrow));
struct $size { unsigned x, y, z; };
struct $config { $size grid, block; unsigned long shared; };
$marker int $configure($size grid, $size block, unsigned long shared, void*, int site) {
  __asm__ volatile("@launch" :: "r"(site), "r"(grid.x), "r"(grid.y), "r"(grid.z), "r"(block.x),
                   "r"(block.y), "r"(block.z), "r"(shared));
  return 0;
}
$marker void $configure_ex(const $config* config, int site) {
  $configure(config->grid, config->block, config->shared, 0, site);
}
#define $byte(i) "r"(bytes[i < left ? i : 0])
$marker void $word(void** arguments, int index, int at, int left) {
  const unsigned char* bytes = (const unsigned char*)arguments[index] + at;
  void* word = 0;
  if (left >= 8) __builtin_memcpy(&word, bytes, 8);
  __asm__ volatile("@bytes" :: "r"(index), "r"(at), "r"(word), $byte(0), $byte(1), $byte(2),
                   $byte(3), $byte(4), $byte(5), $byte(6), $byte(7));
}
#define $one(i) if (__builtin_object_size(arguments, 2) > 8 * (i)) $word(arguments, i, 0, 8);
#define $four(i) $one(i) $one(i + 1) $one(i + 2) $one(i + 3)
$marker int $launch_ex(const void*, const void* kernel, void** arguments) {
  $four(0) $four(4) $four(8) $four(12)
  __asm__ volatile("@target" :: "r"(kernel));
  return $status();
}
$marker int $launch(const void* kernel, $size grid, $size block, void** arguments,
                    unsigned long shared, void* stream, int site) {
  $configure(grid, block, shared, stream, site);
  return $launch_ex(0, kernel, arguments);
}
$marker int $allocate(void** pointer) { return *pointer = $memory(), $status(); }
)";

bool is_named(std::string_view name, const RE2& pattern) {
  return RE2::FullMatch({name.data(), name.size()}, pattern);
}

std::string marker_call(std::string_view marker, const Pieces& arguments,
                        std::string_view last = "") {
  return fmt::format("@__cuda_doctor_{}({}{}{})", marker, fmt::join(arguments, ", "),
                     last.empty() ? "" : ", ", last);
}

std::string marker_line(std::string_view text, std::string_view input = "") {
  return fmt::format("  call void asm sideeffect \"{}\", \"{}\"({})\n", text,
                     input.empty() ? "" : "r", input);
}

std::string kernel_of_stub(std::string_view symbol) {
  static const RE2 kStub(R"((.*?)(\d*)__device_stub__(.*))", RE2::Latin1);
  constexpr int kPrefixLength = 15;
  std::string scope;
  std::string length;
  std::string rest;
  if (!RE2::FullMatch({symbol.data(), symbol.size()}, kStub, &scope, &length, &rest)) return "";
  // A scope's name may end in digits too, and a name has fewer than a hundred letters.
  const std::size_t own = length.size() - std::min<std::size_t>(length.size(), 2);
  const std::optional<std::int64_t> number = integer_of(length.substr(own));
  return number
             ? fmt::format("{}{}{}{}", scope, length.substr(0, own), *number - kPrefixLength, rest)
             : rest;
}

// Only the standard allocator is sure to give host memory.
bool gives_vector_elements(std::string_view symbol) {
  static const RE2 kSymbol(R"(_ZNK?St(3__1)?6vectorI.*E(4data|ix|5begin)(B\w+)?E[vm])");
  static const RE2 kName(R"(std::(?:__1::)?vector<(.*), std::(?:__1::)?allocator<(.*?) ?> ?>::.*)",
                         RE2::Latin1);
  std::string element;
  std::string allocated;
  return is_named(symbol, kSymbol) &&
         RE2::FullMatch(demangle(std::string(symbol)), kName, &element, &allocated) &&
         element == allocated;
}

class LaunchMarker {
 public:
  LaunchMarker(const Module& module, const std::function<LaunchSite(const Location&)>& site_at)
      : module_(module), types_(module), site_at_(site_at), registered_(registered_names(module)) {
    for (const auto& [name, global] : module.globals) {
      if (!global.is_defined && contains(name, "__device_stub__"))
        foreign_[name] = kernel_of_stub(name);
    }
  }

  MarkedModule run() {
    for (const auto& [name, global] : module_.globals) {
      // It would keep the markers' own functions, which look like launches.
      if (name == "llvm.used" || name == "llvm.compiler.used") edits_.replace(global.head, "");
      const bool is_vector = gives_vector_elements(name);
      for (const Block& block : read_blocks(global.body)) {
        for (const Instruction& instruction : block.instructions) {
          if (is_vector) mark_elements(instruction, contains(name, "E5begin"));
          registered_.contains(name) ? mark_in_stub(name, instruction) : mark_call(instruction);
        }
      }
    }
    std::string text = edits_.applied_to(module_.text);
    // Another file knows them by these names, as where it opts in to more shared memory.
    for (const auto& [stub, kernel] : foreign_) text = replace_all(text, stub, kernel);
    text +=
        fmt::format("declare ptr @{}(ptr) readnone nounwind willreturn\n", gimple::kVectorMarker);
    return {std::move(text), std::move(sites_)};
  }

 private:
  // The instances of a template share their sites.
  std::string site_of(const Instruction& call) {
    const Location place = module_.place_of(call.place);
    const auto [known, is_new] = site_numbers_.try_emplace(
        {place, module_.node(call.place).number("column")}, sites_.size());
    if (is_new) sites_.push_back(site_at_(place));
    return fmt::format("i32 {}", known->second);
  }

  // begin(), and so front(), has no load of its own.
  void mark_elements(const Instruction& step, bool is_iterator) {
    const std::string_view source = step.value(1);
    if (step.opcode == "ret" && is_iterator && !step.operands.empty()) {
      edits_.replace(step.text, fmt::format("  %marked = call ptr @{}({})\n  ret ptr %marked",
                                            gimple::kVectorMarker, step.operands[0]));
    } else if (step.opcode == "load" && !is_iterator &&
               (source == "%_M_start" || source == "%__begin_")) {
      edits_.replace(step.text,
                     fmt::format("  %marked = load ptr, {}\n  {} = call ptr @{}(ptr %marked)",
                                 step.operands[1], step.result, gimple::kVectorMarker));
    }
  }

  void mark_in_stub(std::string_view stub, const Instruction& call) {
    const std::string_view callee = call.function();
    if (callee == "__cudaPopCallConfiguration")
      edits_.replace(call.call, marker_call("status", {}));
    if (!callee.starts_with("cudaLaunchKernel")) return;
    const std::vector<TypeUse> signature = types_.signature_of(module_.globals.at(stub));
    std::string lines;
    for (std::size_t index = 1; index < signature.size(); ++index) {
      const std::int64_t size = size_of(types_.graph(), signature[index]);
      for (std::int64_t at = 0; at < std::min(size, kMostMarkedBytes); at += 8) {
        lines += fmt::format(
            "  call void @__cuda_doctor_word(ptr %kernel_args, i32 {}, i32 {}, i32 {})\n",
            index - 1, at, size - at);
      }
    }
    edits_.insert_before(call.text,
                         lines + marker_line(fmt::format("@kernel {}", registered_.at(stub))));
    edits_.replace(call.call, marker_call("status", {}));
  }

  void mark_call(const Instruction& call) {
    static const RE2 kLaunch(R"((_ZL?\d+)?cudaLaunch(Cooperative)?Kernel(_ptsz)?(I.*)?)");
    static const RE2 kLaunchEx(R"((_ZL?\d+)?cudaLaunchKernelEx(I.*|C(_ptsz)?))");
    static const RE2 kAllocator("cuda(Malloc(Host|Managed|Async)?|HostAlloc)(_ptsz)?");
    const std::string_view callee = call.function();
    if (foreign_.contains(callee))
      return edits_.insert_before(call.text, marker_line("@kernel " + foreign_.at(callee)));
    if (call.operands.empty() || !contains(callee, "cuda")) return;
    const auto is_own = [&] { return site_at_(module_.place_of(call.place)).is_own; };
    if (callee == "__cudaPushCallConfiguration") {
      edits_.replace(call.call, marker_call("configure", call.operands, site_of(call)));
    } else if (is_named(callee, kLaunch) && is_own()) {
      edits_.replace(call.call, marker_call("launch", call.operands, site_of(call)));
    } else if (is_named(callee, kLaunchEx)) {
      if (is_own())
        edits_.insert_before(
            call.text, fmt::format("  call void {}\n",
                                   marker_call("configure_ex", {call.operands[0]}, site_of(call))));
      if (!callee.starts_with("_Z"))
        edits_.replace(call.call, marker_call("launch_ex", call.operands));
    } else if (is_named(callee, kAllocator)) {
      edits_.replace(call.call, marker_call("allocate", {call.operands[0]}));
    } else if (callee == "__cudaRegisterFunction" || callee == "__cudaRegisterVar") {
      // That takes no kernel's address, as far as launches go.
      if (callee.ends_with("Var"))
        edits_.insert_before(call.text, marker_line("@variable", call.operands.at(1)));
      edits_.replace(call.call, fmt::format("{}()", call.callee));
    }
  }

  const Module& module_;
  const DebugTypes types_;
  const std::function<LaunchSite(const Location&)>& site_at_;
  const std::map<std::string_view, std::string_view> registered_;
  std::map<std::string_view, std::string> foreign_;  // the kernels of stubs in other files
  std::map<std::pair<Location, std::int64_t>, std::size_t> site_numbers_;
  std::vector<LaunchSite> sites_;
  Edits edits_;
};

}  // namespace

std::string marker_functions() {
  return replace_all(kMarkerFunctions, "$", "__cuda_doctor_");
}

MarkedModule mark_launches(const Module& module,
                           const std::function<LaunchSite(const Location&)>& site_at) {
  return LaunchMarker(module, site_at).run();
}

}  // namespace cuda_doctor::ir
