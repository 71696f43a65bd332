#include "inspect/gather/python_metadata.h"

#include <re2/re2.h>

#include <algorithm>

#include "inspect/gather/folder_walk.h"
#include "util/error.h"
#include "util/matches.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

std::string normal_package_name(std::string name) {
  static const RE2 kSeparators("[-_.]+");
  std::ranges::transform(name, name.begin(), to_lower);
  RE2::GlobalReplace(&name, kSeparators, "-");
  return name;
}

void add_claim(PythonEnvironment& environment, Distribution& by, const fs::path& path,
               std::optional<std::uint64_t> size) {
  const FileId id = file_id(path);
  if (id == FileId()) by.lost_libraries.insert(path.filename());
  if (id != FileId()) environment.claims.emplace(id, Claim{&by, size});
}

void read_dist_info(const fs::path& folder, PythonEnvironment& environment) {
  static const RE2 kLibrary(R"re("?(.*\.so(?:\.\d+)*)"?,[^,]*,(\d{0,15}))re", RE2::Latin1);
  const std::string installer(trim(text_or_nothing(folder / "INSTALLER")));
  if (installer == "conda" && environment.is_conda) return;
  const std::string metadata = text_or_nothing(folder / "METADATA");
  const std::string name = normal_package_name(field_of(metadata, "Name"));
  if (name.empty()) return;
  Distribution& distribution = environment.distributions.emplace_back();
  distribution = {&environment, name, field_of(metadata, "Version"),
                  installer == "uv" ? Installer::uv : Installer::pip, read_requirements(metadata)};
  // Other installers edit the files after their sizes were recorded.
  const bool has_sizes = installer == "pip" || installer == "uv";
  const std::string record = text_or_nothing(folder / "RECORD");
  for (const std::string_view line : split_lines(record)) {
    std::string path;
    std::string size;
    if (!contains(line, ".so") || !RE2::FullMatch(line, kLibrary, &path, &size)) continue;
    add_claim(environment, distribution, folder.parent_path() / path,
              has_sizes && !size.empty() ? std::optional(std::stoull(size)) : std::nullopt);
  }
}

// The record is named NAME-VERSION-BUILD.json. Of its megabytes, only the libraries are wanted.
void read_conda_record(const fs::path& file, PythonEnvironment& environment) {
  static const RE2 kName(R"((.+)-([^-]+)-[^-]+\.json)");
  static const RE2 kLibrary(R"re("([^"\n]*\.so(?:\.\d+)*)")re", RE2::Latin1);
  Distribution read{.environment = &environment, .installer = Installer::conda};
  if (!RE2::FullMatch(file.filename().string(), kName, &read.name, &read.version)) return;
  Distribution& distribution = environment.distributions.emplace_back(std::move(read));
  const std::string record = text_or_nothing(file);
  const std::size_t start = std::min(record.find("\"files\""), record.size());
  const std::string_view files =
      std::string_view(record).substr(start, record.find("],", start) - start);
  for_each_match(files, kLibrary, [&](std::string_view /*whole*/, std::string_view path) {
    add_claim(environment, distribution, environment.prefix / path, std::nullopt);
  });
}

}  // namespace

std::string text_or_nothing(const fs::path& path) {
  constexpr std::uintmax_t kLargest = 64 << 20;
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return "";
  try {
    std::string text = read_file(path, kLargest);
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    return text;
  } catch (const Error&) {
    return "";
  }
}

std::string field_of(std::string_view text, std::string_view name) {
  for (const std::string_view line : split_lines(text)) {
    if (!line.starts_with(name)) continue;
    const std::string_view rest = trim(line.substr(name.size()));
    if (rest.starts_with(':') || rest.starts_with('=')) return std::string(trim(rest.substr(1)));
  }
  return "";
}

std::vector<Requirement> read_requirements(std::string_view metadata) {
  static const RE2 kLine(R"(Requires-Dist:\s*([\w.-]+)([^;]*)(.*))", RE2::Latin1);
  static const RE2 kLowest(R"((==|>=|~=)\s*(\d+(?:\.\d+)*))");
  static const RE2 kOtherSystem(R"((?i)==\s*.(?:win32|windows|darwin))");
  std::vector<Requirement> requirements;
  for (const std::string_view line : split_lines(metadata)) {
    if (line.empty()) break;  // the description follows
    std::string name;
    std::string versions;
    std::string marker;
    if (!RE2::FullMatch(line, kLine, &name, &versions, &marker)) continue;
    if (RE2::PartialMatch(marker, kOtherSystem) && !contains(marker, "inux")) continue;
    Requirement requirement{.name = normal_package_name(name),
                            .is_extra = contains(marker, "extra")};
    std::string relation;
    RE2::PartialMatch(versions, kLowest, &relation, &requirement.version);
    requirement.exact = relation == "==";
    requirements.push_back(std::move(requirement));
  }
  return requirements;
}

std::optional<Release> promised_glibc(std::string_view tags) {
  static const RE2 kTag(R"(manylinux(?:_2_(\d{1,3})_|(1|2010|2014)_))");
  std::optional<Release> oldest;
  for_each_match(tags, kTag, [&](std::string_view whole, std::string_view number) {
    int minor = std::stoi(std::string(number));
    if (!contains(whole, "_2_")) minor = minor == 1 ? 5 : minor == 2010 ? 12 : 17;
    oldest = std::min(oldest.value_or(Release{2, minor}), Release{2, minor});
  });
  return oldest;
}

fs::path installed_location(const std::string& member) {
  static const RE2 kData(R"([^/]+\.data/(platlib|purelib|data|scripts)/(.*))");
  std::string scheme;
  std::string rest = member;
  RE2::FullMatch(member, kData, &scheme, &rest);
  fs::path folder = scheme == "data" || scheme == "scripts" ? kPrefixRoot : kWheelRoot;
  if (scheme == "scripts") folder /= "bin";
  return (folder / fs::path(rest).relative_path()).lexically_normal();
}

void PythonHabits::add(const std::string& code) {
  static const RE2 kLoad(R"(CDLL\(|LoadLibrary\(|load_library\(|RTLD_GLOBAL|load_nvidia_)",
                         RE2::Latin1);
  static const RE2 kTorch(R"((?m)^(?:import|from) torch\b)", RE2::Latin1);
  loads_libraries = loads_libraries || RE2::PartialMatch(code, kLoad);
  prefers_pip = prefers_pip || contains(code, "load_nvidia_");
  imports_torch = imports_torch || RE2::PartialMatch(code, kTorch);
}

void read_distributions(PythonEnvironment& environment) {
  for (const fs::path& site : environment.sites) {
    for (const fs::path& entry : list_folder(site)) {
      if (entry.extension() == ".dist-info") read_dist_info(entry, environment);
    }
  }
  if (!environment.is_conda) return;
  for (const fs::path& record : list_folder(environment.prefix / "conda-meta")) {
    read_conda_record(record, environment);
  }
}

void find_owner(const PythonEnvironment& environment, Binary& binary) {
  if (binary.owner != nullptr) return;
  const auto [first, last] = environment.claims.equal_range(binary.id);
  for (auto each = first; each != last; ++each) {
    const Claim& claim = each->second;
    if (claim.size.value_or(binary.size) != binary.size) {
      binary.overwritten.push_back(claim.by);
    } else if (binary.owner == nullptr) {
      binary.owner = claim.by;
    }
  }
  // A package that bundles one of NVIDIA's libraries has a version of its own.
  const bool is_nvidias = binary.owner != nullptr && binary.owner->name.starts_with("nvidia-");
  if (is_nvidias) binary.release = binary.owner->version;
  if (binary.owner == nullptr && first != last) binary.owner = first->second.by;
}

}  // namespace cuda_doctor::binaries
