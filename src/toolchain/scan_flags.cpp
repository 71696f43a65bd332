#include "toolchain/scan_flags.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "util/text.h"

namespace cuda_doctor {
namespace {

// Decides flag by flag, as a flag and its value may stand in two `-Xcompiler` options.
class HostFlagFilter {
 public:
  std::vector<std::string> operator()(const std::vector<std::string>& flags) {
    static const RE2 kWithValue("-o|-MF|-MT|-MQ|-MJ|-aux-info|-dump(base|dir)|--?serialize-diag.*");
    static const RE2 kAlone(
        "-[cEMPSv]|-M(M?D|[MPG]|[FTQJ].+)|-Wp,-M.*|-o[/.].*|-Werror.*|-pedantic-errors|-Wfatal.*"
        "|--?save-temps.*|--?coverage|-f(test-coverage|profile.*|auto-profile.*|stack-usage"
        "|callgraph-info.*|dump-.*|opt-info.*|save-optimization.*|time-trace.*|deps-.*"
        "|module-mapper.*|diagnostics-(color|format).*|color-diagnostics|lto.*|fat-lto-objects"
        "|(debug|file)-prefix-map=.*|debug-types-section|emit-struct-debug.*|debug-comp.*)"
        "|-g([0-3]|z.*|gdb.*|dwarf.*|split-dwarf.*|line-.*|simple-template-names)?|-Wa,.*",
        RE2::Latin1);
    std::vector<std::string> kept;
    for (const std::string& flag : flags) {
      if (std::exchange(value_follows_, false)) continue;
      value_follows_ = RE2::FullMatch(flag, kWithValue);
      if (!value_follows_ && !RE2::FullMatch(flag, kAlone)) kept.push_back(flag);
    }
    return kept;
  }

 private:
  bool value_follows_ = false;
};

bool only_concerns_output(const NvccOption& option) {
  static const std::set<std::string_view> kNames = {"",
                                                    "-o",
                                                    "-odir",
                                                    "-MF",
                                                    "-MT",
                                                    "-MD",
                                                    "-MMD",
                                                    "-MP",
                                                    "-M",
                                                    "-MM",
                                                    "-E",
                                                    "-c",
                                                    "-dw",
                                                    "-link",
                                                    "-lib",
                                                    "-run",
                                                    "-cuda",
                                                    "-cubin",
                                                    "-ptx",
                                                    "-fatbin",
                                                    "-optix-ir",
                                                    "-ltoir",
                                                    "-keep",
                                                    "-keep-dir",
                                                    "-time",
                                                    "-save-temps",
                                                    "-objtemp",
                                                    "-clean",
                                                    "-dryrun",
                                                    "-v",
                                                    "-t",
                                                    "-Werror",
                                                    "-lineinfo",
                                                    "-gen-opt-lto",
                                                    "-Ofc",
                                                    "-dopt",
                                                    "-e",
                                                    "-x",
                                                    "-run-args",
                                                    "-fdevice-time-trace",
                                                    "-fdevice-syntax-only",
                                                    "-split-compile",
                                                    "-split-compile-extended"};
  return kNames.contains(option.name) ||
         (option.name == "-Xcudafe" && contains(option.value, "promote_warnings"));
}

}  // namespace

std::vector<std::string> host_flags_for_scan(const std::vector<std::string>& flags) {
  return HostFlagFilter()(flags);
}

std::vector<NvccOption> nvcc_options_for_scan(const std::vector<NvccOption>& options) {
  const bool optimises_debug_build = std::ranges::count(options, "-dopt", &NvccOption::name) > 0;
  std::vector<NvccOption> kept;
  for (const NvccOption& option : options) {
    if (only_concerns_output(option)) continue;
    if (option.name == "-G") {
      // Offsets fold to constants only in optimised code; the source still sees a debug build.
      if (!optimises_debug_build) kept.push_back(make_nvcc_option("-D", "__CUDACC_DEBUG__"));
    } else if (option.name == "-dc") {
      kept.push_back(make_nvcc_option("-rdc", "true"));
    } else if (selects_architecture(option) && contains(option.value, "lto_")) {
      kept.push_back(make_nvcc_option(option.name, replace_all(option.value, "lto_", "compute_")));
    } else if (option.name != "-dlto" && option.name != "-lto") {
      kept.push_back(option);
    }
  }
  return with_host_flags_changed(kept, HostFlagFilter());
}

std::vector<std::string> type_information_flags(bool is_clang) {
  if (is_clang) return {"-w", "-O0", "-g", "-fstandalone-debug"};
  // A slim LTO object has the types and symbols, and costs no code generation.
  return {"-w", "-O0", "-g", "-femit-class-debug-always", "-flto", "-fno-fat-lto-objects"};
}

std::vector<NvccOption> with_host_flags_changed(
    const std::vector<NvccOption>& options,
    const std::function<std::vector<std::string>(const std::vector<std::string>&)>& change) {
  std::vector<NvccOption> result;
  for (const NvccOption& option : options) {
    const std::vector<std::string> flags = host_flags_of(option);
    const std::vector<std::string> changed = change(flags);
    if (changed == flags) {
      result.push_back(option);
      continue;
    }
    for (const std::string& flag : changed) {
      result.push_back(make_nvcc_option("-Xcompiler", replace_all(shell_join({flag}), ",", "\\,")));
    }
  }
  return result;
}

}  // namespace cuda_doctor
