#include "project/gather/causes.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>

#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using Flags = std::vector<std::string>;

// The fewest of `suspects` that have to change, found by halving; none if changing all is no cure.
Flags smallest_cure(Flags suspects, const std::function<bool(const Flags&)>& cures) {
  Flags likely = suspects;
  std::erase_if(likely, std::not_fn(changes_layouts));
  if (!likely.empty() && cures(likely)) {
    suspects = likely;
  } else if (suspects.empty() || !cures(suspects)) {
    return {};
  }
  while (suspects.size() > 1) {
    const auto middle = suspects.begin() + std::ssize(suspects) / 2;
    Flags first(suspects.begin(), middle);
    Flags second(middle, suspects.end());
    if (!cures(first) && !cures(second)) break;
    suspects = cures(first) ? std::move(first) : std::move(second);
  }
  return suspects;
}

DefinitionSite site_of_definition(const Location& location, const Layout& left,
                                  const Layout& right) {
  DefinitionSite site{location};
  for (const Layout* layout : {&left, &right}) {
    for (const Member& member : layout->members) site.members.insert(member.name);
  }
  return site;
}

std::optional<Directive> open_pragma_in_one(const SourceTexts& sources, const ProjectUnit& unit,
                                            const ProjectUnit& other) {
  const SourceTexts shared = read_sources(other.scan.sources);
  const SourceTexts own = read_sources(unit.scan.sources);
  std::optional<Directive> in_both;
  for (const auto& [path, text] : sources) {
    std::optional<Directive> pragma = find_open_pack_pragma(path, text);
    if (pragma && shared.contains(path) != own.contains(path)) return pragma;
    if (pragma) in_both = std::move(pragma);
  }
  return in_both;
}

}  // namespace

bool changes_layouts(const std::string& flag) {
  static const RE2 kKnown(
      "-f(pack-struct.*|short-(enums|wchar)|abi-version=.*|ms-extensions|clang-abi-compat=.*)"
      "|-m(ms-bitfields|long-double-.*|align-double|32|x32|avx.*|arch=.*)"
      "|-D(_GLIBCXX_(USE_CXX11_ABI|DEBUG)|EIGEN_\\w*ALIGN\\w*)(=.*)?",
      RE2::Latin1);
  return RE2::FullMatch(flag, kKnown);
}

SourceTexts read_sources(const std::vector<std::string>& paths) {
  SourceTexts texts;
  for (const std::string& path : paths) {
    std::error_code missing;
    const fs::path file = fs::canonical(path, missing);
    if (!missing) texts[file] = read_file(file);
  }
  return texts;
}

LayoutCause find_cause(const SideDifference& difference, ProjectScanner& scanner) {
  const ProjectUnit& unit = *difference.unit;
  const CrossingType& type = *difference.type;
  LayoutCause cause{.changed_file = unit.command.file};
  Flags suspects = unit.flags;
  std::erase_if(suspects, [](const std::string& flag) {
    return flag.starts_with("-D") || flag == "-fPIC" || flag == "-fopenmp";
  });
  cause.flags_to_drop = smallest_cure(suspects, [&](const Flags& flags) {
    const UnitScan& scan = scanner.rescan(unit, arguments_without(unit, flags));
    return scan.outcome == UnitScan::Outcome::compiled &&
           scan.gaps.size() <= unit.scan.gaps.size() &&
           std::ranges::none_of(scan.types, [&](const CrossingType& other) {
             return other.differs && other.name == type.name && other.location == type.location;
           });
  });
  const bool by_flag = !cause.flags_to_drop.empty();
  if (!by_flag) {
    DefinitionSite site = site_of_definition(type.location, type.host, type.device);
    site.is_closure = type.name == kClosureName;
    cause.conditional = find_deciding_conditional(
        read_sources(unit.scan.sources), site,
        {"__CUDA_ARCH__", "__CUDA_ARCH_SPECIFIC__", "__CUDA_ARCH_FAMILY_SPECIFIC__"});
  }
  // After a construct is replaced, nobody knows yet what the size will be.
  if (by_flag || cause.conditional) {
    cause.assertion =
        layout_assertion(type, by_flag ? type.device : type.host, by_flag ? type.host : type.device,
                         type.first_different_member);
    if (!scanner.fails_assertion(unit, cause.assertion)) cause.assertion.clear();
  }
  for (std::string& flag : cause.flags_to_drop) flag.insert(0, "-Xcompiler=");
  return cause;
}

LayoutCause find_cause(const FileDifference& difference, ProjectScanner& scanner) {
  const ProjectUnit& unit = *difference.unit;
  const ProjectUnit& other = *difference.other_unit;
  const HostRecord& record = *difference.record;
  LayoutCause cause{.changed_file = other.command.file};
  const auto agrees_after = [&](auto change) {
    return [&, change](const Flags& flags) {
      const HostRecord* changed =
          find_host_record(scanner.rescan(other, change(other, flags)).host, record.name);
      return changed != nullptr && host_layouts_agree(record, *changed);
    };
  };
  const Flags extra = flags_only_in(other, unit);
  const Flags lacking = flags_only_in(unit, other);
  cause.flags_to_drop = smallest_cure(extra, agrees_after(arguments_without));
  if (cause.flags_to_drop.empty())
    cause.flags_to_add = smallest_cure(lacking, agrees_after(arguments_with));

  if (cause.flags_to_drop.empty() && cause.flags_to_add.empty()) {
    SourceTexts sources = read_sources(unit.scan.sources);
    sources.merge(read_sources(other.scan.sources));
    std::set<std::string> macros = {"__CUDACC__", "__NVCC__", "__cplusplus"};
    for (const Flags* flags : {&extra, &lacking}) {
      for (const std::string& flag : *flags) macros.insert(flag.substr(2, flag.find('=') - 2));
    }
    MacroUse defined_in_one;
    for (const ProjectUnit* side : {&unit, &other})
      add_macro_use(sources[fs::weakly_canonical(side->command.file)], defined_in_one);
    macros.merge(defined_in_one.defined);
    cause.open_pragma = open_pragma_in_one(sources, unit, other);
    cause.conditional = find_deciding_conditional(
        sources,
        site_of_definition(record.location, record.layout, difference.other_record->layout),
        macros);
  }
  cause.assertion =
      layout_assertion(*difference.type, record.layout, difference.other_record->layout,
                       difference.first_different_member);
  if (!scanner.fails_assertion(other, cause.assertion)) cause.assertion.clear();
  return cause;
}

}  // namespace cuda_doctor
