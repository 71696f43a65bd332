#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "inspect/gather/file_shelf.h"
#include "inspect/gather/search_path.h"
#include "inspect/gather/stray_copy.h"
#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// What code does to help the loader when it opens a file.
struct LoadingAid {
  std::vector<std::string> first;  // folders that it takes CUDA's libraries from, if they are there
  bool first_for_all = false;      // also those that only other CUDA libraries need
  std::vector<std::string> last;   // folders that it turns to when the loader fails
  std::vector<std::string> opens;  // libraries that the file goes on to open by name

  auto operator<=>(const LoadingAid&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Finds libraries as glibc's loader would on this machine, with packages taken as unpacked.
class Loader {
 public:
  Loader(Inventory& inventory, Depth depth);

  FileShelf& shelf() { return shelf_; }

  // A process that has only what LD_PRELOAD names, and the system's `libraries`.
  const Process& start(HostProcess kind, const std::vector<std::string>& libraries);

  // Breadth first, and each name once, as the loader goes.
  Load load(const Binary& root, const Process& host, const LoadingAid& aid = {});

  // The host of `load` once it is done. A program is always `global`.
  Process& after(const Load& load, bool global);

 private:
  using Folders = std::vector<std::string>;

  // A file as it was reached. Loads that reach it in the same way share its searches.
  struct Visit {
    const Binary* binary = nullptr;
    std::string origin;
    const Folders* rpath = nullptr;  // its own, and those of the files that led to it
    Folders runpath;
    std::vector<std::string> names;  // that it needs, and then those that it opens
    std::vector<const Dependency*> searches;
  };

  Visit& visit(const Binary& binary, const std::string& path, const Folders* inherited,
               const Process& host, const LoadingAid* aid);
  const Dependency* search(const Visit& visit, std::size_t index, const Process& host,
                           const LoadingAid& aid);
  const Dependency* reuse(const Visit& visit, std::size_t index, const Dependency& earlier);
  bool try_path(const std::string& path, Route route, Dependency& dependency);
  bool try_folders(const Folders& folders, Route route, Dependency& dependency);
  void find_passed_over(const Visit& visit, Dependency& dependency);

  Inventory& inventory_;
  FileShelf shelf_;
  SearchPath search_path_;
  StrayCopies strays_;
  std::set<Folders> rpaths_;
  std::set<LoadingAid> aids_;
  std::map<
      std::tuple<const Binary*, std::string, const Folders*, const LoadingAid*, const Process*>,
      Visit>
      visits_;
  std::map<std::tuple<const Binary*, std::string, const Binary*>, const Dependency*> reused_;
};

}  // namespace cuda_doctor::binaries
