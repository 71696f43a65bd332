#include "inspect/gather/take_inventory.h"

#include <algorithm>

#include "binary/ar_archive.h"
#include "exec/interrupt.h"
#include "inspect/gather/folder_walk.h"
#include "inspect/gather/module_scan.h"
#include "inspect/gather/python_metadata.h"
#include "inspect/gather/resolve.h"
#include "inspect/gather/unpacker.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

constexpr int kDeepestNesting = 4;

void require_shallow(int nesting) {
  if (nesting > kDeepestNesting)
    throw Error("archives are nested deeper than the limit of {}", kDeepestNesting);
}

PackageKind package_kind(const Binary& file, FileKind kind) {
  if (file.location.ends_with(".whl")) return PackageKind::wheel;
  if (file.location.ends_with(".conda")) return PackageKind::conda;
  return kind == FileKind::zip ? PackageKind::zip : PackageKind::tar;
}

std::string member_location(const Package& package, const std::string& member) {
  if (package.is_wheel()) return installed_location(member);
  return (package.root / fs::path(member).relative_path()).lexically_normal();
}

// Reads a member that describes its package, and says whether it was one.
bool read_description(ArchiveReader& archive, const std::string& name, Package& package) {
  if (name == "info/index.json" && package.kind == PackageKind::tar)
    package.kind = PackageKind::conda;
  if (package.kind == PackageKind::conda)
    return name.starts_with("info/") || name.starts_with("info-");
  if (!package.is_wheel()) return false;
  if (name.ends_with(".dist-info/METADATA")) {
    package.requirements = read_requirements(archive.read(1 << 20));
  } else if (name.ends_with(".dist-info/WHEEL") && !package.glibc) {
    package.glibc = promised_glibc(archive.read(1 << 16));
  } else if (name.ends_with(".py") && !package.preloads) {
    PythonHabits habits;
    habits.add(archive.read(1 << 18));
    package.preloads = habits.loads_libraries;
  }
  return name.ends_with(".py") || contains(name, ".dist-info/");
}

class Scanner {
 public:
  Scanner(Inventory& inventory, Depth depth) : inventory_(inventory), depth_(depth) {}

  void scan_argument(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      const auto everything = [](const fs::directory_entry& /*entry*/) { return true; };
      for (const fs::path& file : walk_folder(path, everything, inventory_.unreadable)) {
        attempt([&] { return display_path(file); }, [&] { scan_file(file, false); });
      }
      return;
    }
    try {
      scan_file(path, true);
    } catch (const Error& error) {
      throw Error("cannot inspect {}: {}", path.string(), error.what());
    }
  }

 private:
  // Runs a part of the work whose failure leaves the rest worth reporting.
  template <class Name, class Work>
  void attempt(const Name& name, const Work& work) {
    throw_if_interrupted();
    try {
      work();
    } catch (const Error& error) {
      inventory_.unreadable.push_back({name(), error.what()});
    }
  }

  void scan_file(const fs::path& path, bool named) {
    const ByteSource source = ByteSource::open(path);
    const FileIdentity identity = identify_file(source.read_up_to(0, kIdentifyingBytes));
    Binary binary = binary_on_disk(path, source);
    binary.named = named;
    if (seen_.contains(binary.id) || !is_wanted(identity, binary)) return;
    seen_.insert(binary.id);
    Unpacker unpacker(source.size());
    scan(source, identity.kind, std::move(binary), unpacker, 0);
  }

  bool is_wanted(const FileIdentity& identity, const Binary& binary) {
    const FileKind kind = identity.kind;
    if (binary.named && (kind == FileKind::unknown || kind == FileKind::other_platform)) {
      throw Error(
          "it is {}. inspect reads 64-bit programs, libraries and objects, and packages of them",
          identity.description);
    }
    if (kind == FileKind::other_platform) {
      inventory_.other_platforms.push_back({binary.path, identity.description});
      return false;
    }
    // Loose images are each for one GPU, and the program picks among them.
    if ((kind == FileKind::cubin || kind == FileKind::ptx) && !binary.named) {
      inventory_.loose_images.push_back(binary.path);
      return false;
    }
    if (kind != FileKind::unknown && kind != FileKind::compressed) return true;
    if (!binary.named && !is_named_like_native_code(binary.location)) return false;
    if (kind == FileKind::unknown && !identity.is_linker_script)
      throw Error("it is {}", identity.description);
    return kind == FileKind::compressed;
  }

  void scan(const ByteSource& source, FileKind kind, Binary binary, Unpacker& unpacker,
            int nesting) {
    if (kind == FileKind::zip || kind == FileKind::tar || kind == FileKind::compressed) {
      return scan_package(source, kind, binary, unpacker, nesting + 1);
    }
    binary.nvidia = is_nvidia_file(binary);
    binary.size = source.size();
    if (kind == FileKind::static_library) {
      binary.is_archive = true;
      scan_static_library(source, fs::path(binary.location).parent_path(), binary, 0);
    } else if (kind == FileKind::elf) {
      binary.modules.push_back(scan_elf(source, binary, depth_));
    } else {
      binary.modules.push_back(kind == FileKind::pe ? scan_pe(source, depth_)
                                                    : scan_device_file(source, kind, depth_));
    }
    if (!binary.modules.empty()) inventory_.binaries.push_back(std::move(binary));
  }

  // The members of a thin archive lie in `folder`, on their own or inside another archive.
  void scan_static_library(const ByteSource& source, const fs::path& folder, Binary& binary,
                           int nesting) {
    require_shallow(nesting);
    std::map<std::string, std::map<std::uint64_t, ArchiveMember>> inner_archives;
    const auto stored = [&](const ArchiveMember& member) {
      if (member.content) return member;
      const ByteSource file = ByteSource::open(folder / member.name);
      if (member.inner_offset == 0) return ArchiveMember{member.name, file};
      auto& inner = inner_archives[member.name];
      if (inner.empty()) {
        for (const ArchiveMember& each : read_static_library(file))
          inner.emplace(each.offset, each);
      }
      const auto found = inner.find(member.inner_offset);
      return found != inner.end() ? found->second : ArchiveMember{member.name};
    };
    for (const ArchiveMember& member : read_static_library(source)) {
      attempt([&] { return fmt::format("{}({})", binary.path, member.name); },
              [&] { scan_member(stored(member), folder, binary, nesting); });
    }
  }

  void scan_member(const ArchiveMember& member, const fs::path& folder, Binary& binary,
                   int nesting) {
    if (!member.content) throw Error("it has changed since the thin archive was made");
    const FileIdentity identity = identify_file(member.content->read_up_to(0, kIdentifyingBytes));
    if (identity.kind == FileKind::static_library) {
      return scan_static_library(*member.content, (folder / member.name).parent_path(), binary,
                                 nesting + 1);
    }
    if (identity.is_plain_text && !is_named_like_native_code(member.name)) return;
    if (!binary.named &&
        (identity.kind == FileKind::other_platform || binary.location.ends_with(".lib"))) {
      return inventory_.other_platforms.push_back({binary.path, identity.description});
    }
    if (identity.kind != FileKind::elf) {
      throw Error("not a 64-bit Linux object{}{}", identity.description.empty() ? "" : ": it is ",
                  identity.description);
    }
    binary.modules.push_back(scan_elf(*member.content, binary, depth_));
    binary.modules.back().member = member.name;
  }

  void scan_package(const ByteSource& source, FileKind kind, const Binary& outer,
                    Unpacker& unpacker, int nesting) {
    require_shallow(nesting);
    ArchiveReader archive(source, kind);
    // A .conda file is a zip file around the tar archive of its content.
    const bool is_content =
        outer.package != nullptr && outer.package == &inventory_.packages.back() &&
        outer.package->kind == PackageKind::conda && outer.name().starts_with("pkg-");
    Package& package = is_content ? inventory_.packages.back() : add_package(outer, kind);
    while (const std::optional<ArchiveReader::Entry> entry = archive.next_file()) {
      Binary binary{.path = package.path + "!/" + entry->name,
                    .file = outer.file,
                    .location = member_location(package, entry->name),
                    .package = &package};
      // pip makes no links: it writes the name of the target into a file.
      if (!entry->link.empty() && !package.is_wheel()) {
        package.links[binary.location] = member_location(package, entry->link);
        continue;
      }
      attempt([&] { return binary.path; },
              [&] {
                if (read_description(archive, entry->name, package)) return;
                const std::string start =
                    entry->link.empty() ? archive.read(kIdentifyingBytes) : entry->link;
                const FileIdentity identity = identify_file(start);
                if (!is_wanted(identity, binary)) return;
                scan(unpacker.unpack(archive, *entry, start), identity.kind, binary, unpacker,
                     nesting);
              });
    }
  }

  Package& add_package(const Binary& file, FileKind kind) {
    Package& package = inventory_.packages.emplace_back();
    package = {file.path, package_kind(file, kind)};
    package.root = fs::path(package.is_wheel()                   ? std::string(kWheelRoot)
                            : package.kind == PackageKind::conda ? std::string(kPrefixRoot)
                                                                 : file.location + "!")
                       .lexically_normal();
    if (package.is_wheel()) package.glibc = promised_glibc(file.name());
    return package;
  }

  Inventory& inventory_;
  Depth depth_;
  std::set<FileId> seen_;
};

}  // namespace

Inventory take_inventory(const std::vector<std::string>& paths, const Question& question) {
  Inventory inventory;
  Scanner scanner(inventory, question.list_kernels ? Depth::thorough : Depth::kernels);
  for (const std::string& path : paths) scanner.scan_argument(path);
  if (inventory.binaries.empty()) {
    const auto& causes =
        inventory.unreadable.empty() ? inventory.other_platforms : inventory.unreadable;
    if (!causes.empty()) throw Error("cannot inspect {}: {}", causes[0].what, causes[0].why);
    // A wheel of pure Python is a fair thing to ask about; a folder with nothing is a wrong path.
    if (inventory.packages.empty())
      throw Error("no program, library or object was found in {}", shell_join(paths));
  }
  resolve_files(inventory, question.host);
  return inventory;
}

}  // namespace cuda_doctor::binaries
