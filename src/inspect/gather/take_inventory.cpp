#include "inspect/gather/take_inventory.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "binary/ar_archive.h"
#include "cuda/known_libraries.h"
#include "exec/interrupt.h"
#include "inspect/gather/loader.h"
#include "inspect/gather/module_scan.h"
#include "inspect/gather/unpacker.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

constexpr int kDeepestNesting = 4;

bool is_in_nvidia_package(const std::string& location) {
  static const RE2 kFolder(R"(-packages/nvidia/[^/]+/(?:lib|lib64|bin|nvvm)/)");
  return RE2::PartialMatch(location, kFolder);
}

// pip moves these two folders of a wheel to its top.
std::string installed_name(std::string name) {
  static const RE2 kDataFolder(R"(^[^/]+\.data/(?:platlib|purelib)/)");
  RE2::Replace(&name, kDataFolder, "");
  return name;
}

std::vector<std::string> wheel_requirements(std::string_view metadata) {
  constexpr std::string_view kField = "Requires-Dist:";
  std::vector<std::string> requirements;
  for (const std::string_view line : split_lines(metadata)) {
    if (line.starts_with(kField)) requirements.emplace_back(trim(line.substr(kField.size())));
  }
  return requirements;
}

bool loads_libraries(const std::string& python) {
  static const RE2 kLoad(R"(CDLL\(|LoadLibrary\(|load_library\(|load_nvidia_dynamic_lib)");
  return RE2::PartialMatch(python, kLoad);
}

class Scanner {
 public:
  Scanner(Inventory& inventory, bool thorough) : inventory_(inventory), thorough_(thorough) {}

  void scan_argument(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) return scan_folder(path);
    try {
      scan_file(path, true);
    } catch (const Error& error) {
      throw Error("cannot inspect {}: {}", path.string(), error.what());
    }
  }

 private:
  // Runs a part of the work whose failure leaves the rest worth reporting.
  template <class Work>
  void attempt(const std::string& what, const Work& work) {
    throw_if_interrupted();
    try {
      work();
    } catch (const Error& error) {
      inventory_.unreadable.push_back({what, error.what()});
    }
  }

  void scan_folder(const fs::path& folder) {
    std::error_code failure;
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, failure), {});
    if (failure) inventory_.unreadable.push_back({display_path(folder), failure.message()});
    // Links go last, so that a library is reported under its own name.
    std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) {
      return std::pair(entry.is_symlink(), entry.path());
    });
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_directory(failure) && !entry.is_symlink()) scan_folder(entry.path());
      if (!entry.is_regular_file(failure)) continue;
      attempt(display_path(entry.path()), [&] { scan_file(entry.path(), false); });
    }
  }

  void scan_file(const fs::path& path, bool named) {
    const ByteSource source = ByteSource::open(path);
    if (!seen_.insert(file_id(path)).second) return;
    const FileIdentity identity = identify_file(source.read_up_to(0, kIdentifyingBytes));
    const std::string shown = display_path(path);
    Binary binary{.path = shown, .file = shown, .location = fs::absolute(path), .named = named};
    if (!is_wanted(identity, binary)) return;
    Unpacker unpacker(source.size());
    scan(source, identity.kind, std::move(binary), unpacker, 0);
  }

  bool is_wanted(const FileIdentity& identity, const Binary& binary) {
    const FileKind kind = identity.kind;
    if (binary.named && (kind == FileKind::unknown || kind == FileKind::other_platform)) {
      throw Error(
          "it is {}. inspect reads 64-bit Linux programs, libraries and objects, "
          "wheels and jars",
          identity.description);
    }
    if (kind == FileKind::other_platform) {
      inventory_.other_platforms.push_back({binary.path, identity.description});
      return false;
    }
    // Loose images are each for one GPU, and the program picks among them.
    if (kind == FileKind::cubin || kind == FileKind::ptx) return binary.named;
    return kind != FileKind::unknown;
  }

  void scan(const ByteSource& source, FileKind kind, Binary binary, Unpacker& unpacker, int depth) {
    if (kind == FileKind::zip) return scan_package(source, binary, unpacker, depth + 1);
    binary.nvidia = is_nvidia_library(fs::path(binary.location).filename()) ||
                    is_in_nvidia_package(binary.location);
    if (kind == FileKind::static_library) {
      scan_static_library(source, binary);
    } else {
      binary.modules.push_back(kind == FileKind::elf ? scan_elf(source, binary, thorough_)
                                                     : scan_device_file(source, kind, thorough_));
    }
    if (!binary.modules.empty()) inventory_.binaries.push_back(std::move(binary));
  }

  void scan_static_library(const ByteSource& source, Binary& binary) {
    binary.is_archive = true;
    for (const ArchiveMember& member : read_static_library(source)) {
      attempt(fmt::format("{}({})", binary.path, member.name), [&] {
        const ByteSource content =
            member.content
                ? *member.content
                : ByteSource::open(fs::path(binary.location).parent_path() / member.name);
        const FileIdentity identity = identify_file(content.read_up_to(0, kIdentifyingBytes));
        if (identity.is_plain_text) return;
        if (!binary.named &&
            (identity.kind == FileKind::other_platform || binary.location.ends_with(".lib"))) {
          return inventory_.other_platforms.push_back({binary.path, identity.description});
        }
        if (identity.kind != FileKind::elf) {
          throw Error("not a 64-bit Linux object{}{}",
                      identity.description.empty() ? "" : ": it is ", identity.description);
        }
        binary.modules.push_back(scan_elf(content, binary, thorough_));
        binary.modules.back().member = member.name;
      });
    }
  }

  void scan_package(const ByteSource& source, const Binary& outer, Unpacker& unpacker, int depth) {
    if (depth > kDeepestNesting) {
      throw Error("archives are nested deeper than the limit of {}", kDeepestNesting);
    }
    ZipReader zip(source);
    Package& package = inventory_.packages.emplace_back();
    package = {outer.path, outer.location.ends_with(".whl")};
    const fs::path root = package.is_wheel ? kWheelRoot : outer.location + "!";
    package.root = root.lexically_normal();
    while (const std::optional<ZipReader::Entry> entry = zip.next_file()) {
      const fs::path name = fs::path(installed_name(entry->name)).relative_path();
      Binary binary{.path = outer.path + "!/" + entry->name,
                    .file = outer.file,
                    .location = (root / name).lexically_normal(),
                    .package = &package};
      attempt(binary.path, [&] {
        if (entry->name.ends_with(".dist-info/METADATA")) {
          package.requirements = wheel_requirements(zip.read(1 << 20));
          return;
        }
        if (package.is_wheel && entry->name.ends_with(".py")) {
          package.preloads = package.preloads || loads_libraries(zip.read(1 << 18));
          return;
        }
        const std::string start = zip.read(kIdentifyingBytes);
        const FileIdentity identity = identify_file(start);
        if (!is_wanted(identity, binary)) return;
        scan(unpacker.unpack(zip, *entry, start), identity.kind, binary, unpacker, depth);
      });
    }
  }

  Inventory& inventory_;
  bool thorough_;
  std::set<FileId> seen_;
};

}  // namespace

Inventory take_inventory(const std::vector<std::string>& paths, bool thorough) {
  Inventory inventory;
  Scanner scanner(inventory, thorough);
  for (const std::string& path : paths) scanner.scan_argument(path);
  if (inventory.binaries.empty()) {
    const auto& causes =
        inventory.unreadable.empty() ? inventory.other_platforms : inventory.unreadable;
    if (!causes.empty()) throw Error("cannot inspect {}: {}", causes[0].what, causes[0].why);
    // A wheel of pure Python is a fair thing to ask about; a folder with nothing is a wrong path.
    if (inventory.packages.empty())
      throw Error("no program, library or object was found in {}", shell_join(paths));
  }
  resolve_dependencies(inventory);
  return inventory;
}

}  // namespace cuda_doctor::binaries
