#include "inspect/gather/folder_walk.h"

#include <sys/stat.h>

#include <algorithm>

#include "binary/file_kind.h"
#include "exec/interrupt.h"

namespace cuda_doctor::binaries {
namespace {

struct FolderWalk {
  const std::function<bool(const fs::directory_entry&)>& wanted;
  std::vector<NotChecked>& gaps;
  std::vector<fs::path> files;
  std::deque<fs::path> links;
  std::set<FileId> entered;

  void enter(const fs::path& folder) {
    throw_if_interrupted();
    if (!entered.insert(file_id(folder)).second) return;
    std::error_code failure;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator each(folder, failure); each != fs::directory_iterator();
         each.increment(failure)) {
      if (wanted(*each)) entries.push_back(*each);
    }
    if (failure) gaps.push_back({display_path(folder), failure.message()});
    std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) -> const std::string& {
      return entry.path().native();
    });
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_symlink(failure)) {
        links.push_back(entry.path());
      } else if (entry.is_directory(failure)) {
        enter(entry.path());
      } else if (entry.is_regular_file(failure)) {
        files.push_back(entry.path());
      }
    }
  }

  void follow(const fs::path& link) {
    std::error_code failure;
    const fs::file_status target = fs::status(link, failure);
    if (fs::is_directory(target)) enter(link);
    if (fs::is_regular_file(target)) files.push_back(link);
    if (failure && is_named_like_native_code(link)) {
      gaps.push_back({display_path(link), "a link that leads nowhere: " + failure.message()});
    }
  }
};

}  // namespace

FileId file_id(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? FileId(status.st_dev, status.st_ino) : FileId();
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> entries(fs::directory_iterator(folder, ignored), {});
  std::ranges::sort(entries, {}, &fs::path::native);
  return entries;
}

std::vector<fs::path> walk_folder(const fs::path& top,
                                  const std::function<bool(const fs::directory_entry&)>& wanted,
                                  std::vector<NotChecked>& gaps) {
  FolderWalk walk{wanted, gaps};
  for (walk.enter(top); !walk.links.empty(); walk.links.pop_front())
    walk.follow(walk.links.front());
  return std::move(walk.files);
}

}  // namespace cuda_doctor::binaries
