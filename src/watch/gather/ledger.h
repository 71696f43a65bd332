#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "exec/cache_folder.h"
#include "exec/file_states.h"
#include "watch/product.h"

namespace cuda_doctor::watch {

// Everything that a build consists of, as far as it was ever seen.
struct WholeBuild {
  struct Program {
    const Product* product = nullptr;
    bool has_cuda = false;  // also in a shared library of the build
  };

  std::vector<Compile> units;  // with the programs that each is in
  std::vector<Program> programs;
  std::set<std::string> unknown_inputs;  // linked, but never seen to be made
  std::set<std::string> replaced;        // sources whose object was made again out of sight
  std::set<std::string> output_folders;
};

// What this run and earlier ones saw made, and from what. An earlier product counts for as long as
// its file is the same. Not safe between threads.
class Ledger {
 public:
  // No folder: it knows only this run.
  explicit Ledger(const std::optional<fs::path>& cache_folder);

  // Returns what went into it, itself included.
  WholeBuild add(Product product);

  // Whether the file, or one with its content, is a known product.
  bool knows(const std::string& path) { return find(path).has_value(); }

  // This run's products, and the earlier ones of `builds`, all of which it then remembers. What no
  // make or ninja made belongs to `command`.
  WholeBuild close(std::set<std::string> builds, const std::string& command);

 private:
  using Index = std::size_t;
  struct Entry {
    Product product;
    std::string stamp;  // of its file: size and time
    std::string content;
    bool is_fresh = false;
    bool is_part = false;  // of another product, now or once
    bool is_resolved = false;
    std::vector<Index> parts;
    Words unknown_inputs;
  };

  void note_state(Entry& entry);
  bool is_unchanged(const Entry& entry);
  Index append(Entry entry);
  std::optional<Index> recall(const std::string& path);
  std::optional<Index> find(const std::string& path);
  void absorb_former_self(Entry& entry);
  void resolve(Index index);
  std::vector<Index> parts_under(Index root, bool through_libraries);
  WholeBuild describe(const std::vector<Index>& roots);
  std::vector<Index> remembered_roots(const std::set<std::string>& builds);
  void save(const std::set<std::string>& builds, const std::vector<Index>& roots);

  std::optional<CacheFolder> folder_;
  FileStates files_;
  std::deque<Entry> entries_;
  std::map<std::string, Index> by_path_;  // the latest
  std::map<std::string, Index> by_content_;
};

}  // namespace cuda_doctor::watch
