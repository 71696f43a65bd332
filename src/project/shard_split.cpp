#include "project/shard_split.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "util/error.h"

namespace cuda_doctor {

// Deals the CUDA files out in turn, then the much cheaper host files. All ways of building one file
// go to one shard.
std::optional<ShardSplit> keep_shard(const std::string& shard,
                                     std::vector<DatabaseEntry>& entries) {
  if (shard.empty()) return std::nullopt;
  ShardSplit split{.all_entries = entries};
  if (!RE2::FullMatch(shard, R"((\d+)/(\d+))", &split.index, &split.count) || split.index < 1 ||
      split.index > split.count) {
    throw Error("--shard takes I/N with I from 1 to N, such as 2/8; not \"{}\"", shard);
  }
  // By name, since a build folder with generated sources may sort before the checkout or after it.
  std::ranges::stable_sort(split.all_entries, {}, [](const DatabaseEntry& entry) {
    return std::string_view(entry.command.file).substr(entry.command.file.rfind('/') + 1);
  });
  std::map<std::string, int> shard_of_file;
  for (const bool cuda : {true, false}) {
    for (const DatabaseEntry& entry : split.all_entries) {
      if (entry.is_cuda() != cuda) continue;
      const int next = static_cast<int>(shard_of_file.size() % split.count) + 1;
      shard_of_file.try_emplace(entry.command.file, next);
    }
  }
  std::erase_if(entries, [&](const DatabaseEntry& entry) {
    return shard_of_file[entry.command.file] != split.index;
  });
  return split;
}

}  // namespace cuda_doctor
