#include "watch/gather/ledger.h"

#include <algorithm>

#include "util/hash.h"
#include "watch/gather/product_json.h"

namespace cuda_doctor::watch {
namespace {

std::string stamp_of(const std::string& path) {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(path, missing);
  return missing ? ""
                 : fmt::format("{} {}", size,
                               fs::last_write_time(path, missing).time_since_epoch().count());
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  return error ? path : real.string();
}

// The number changes with what is stored.
std::string entry_name(std::string_view kind, const std::string& name) {
  return hash_of(fmt::format("ledger 1 {} {}", kind, name));
}

bool compiles_cuda(const Product& product) {
  return std::ranges::any_of(product.compiles, [](const Compile& compile) {
    return compile.entry.language == Language::cuda;
  });
}

}  // namespace

Ledger::Ledger(const std::optional<fs::path>& cache_folder) {
  if (cache_folder) folder_.emplace(*cache_folder);
}

void Ledger::note_state(Entry& entry) {
  const std::string stamp = stamp_of(entry.product.path);
  if (stamp.empty() || stamp == entry.stamp) return;
  entry.stamp = stamp;
  entry.content = files_.content_hash(entry.product.path);
}

bool Ledger::is_unchanged(const Entry& entry) {
  const std::string& path = entry.product.path;
  return entry.is_fresh || stamp_of(path) == entry.stamp ||
         files_.content_hash(path) == entry.content;
}

Ledger::Index Ledger::append(Entry entry) {
  const Index index = entries_.size();
  by_path_[entry.product.path] = index;
  if (!entry.content.empty()) by_content_[entry.content] = index;
  entries_.push_back(std::move(entry));
  return index;
}

std::optional<Ledger::Index> Ledger::recall(const std::string& path) {
  if (const auto known = by_path_.find(path); known != by_path_.end()) return known->second;
  const std::optional<Json> saved =
      folder_ ? folder_->load(entry_name("product", path)) : std::nullopt;
  if (!saved) return std::nullopt;
  return append({.product = saved->at("product"),
                 .stamp = saved->at("stamp"),
                 .content = saved->at("content"),
                 .is_part = saved->at("is_part")});
}

std::optional<Ledger::Index> Ledger::find(const std::string& path) {
  const std::string real = real_path(path);
  if (const auto known = recall(real); known && is_unchanged(entries_[*known])) return known;
  const auto same = by_content_.find(files_.content_hash(real));
  if (same == by_content_.end()) return std::nullopt;
  // It was moved or copied there.
  const Product& original = entries_[same->second].product;
  Entry copy{.product = {.path = real, .inputs = {original.path}, .build = original.build},
             .is_fresh = true,
             .is_resolved = true,
             .parts = {same->second}};
  note_state(copy);
  return append(std::move(copy));
}

// For an archive that is added to, or an object that is changed in place.
void Ledger::absorb_former_self(Entry& entry) {
  Product& product = entry.product;
  const std::optional<Index> former =
      std::ranges::count(product.inputs, product.path) > 0 ? recall(product.path) : std::nullopt;
  if (!former) return;
  const Product& old = entries_[*former].product;
  std::erase(product.inputs, product.path);
  product.compiles.insert(product.compiles.end(), old.compiles.begin(), old.compiles.end());
  const std::set<std::string> added(product.inputs.begin(), product.inputs.end());
  std::ranges::copy_if(old.inputs, std::back_inserter(product.inputs),
                       [&](const std::string& input) { return !added.contains(input); });
}

void Ledger::resolve(Index index) {
  Entry& entry = entries_[index];
  if (std::exchange(entry.is_resolved, true)) return;
  for (const std::string& input : entry.product.inputs) {
    // What went into an earlier product may have been removed since.
    const bool is_as_linked = entry.is_fresh && !stamp_of(input).empty();
    const std::optional<Index> part = input == entry.product.path ? std::nullopt
                                      : is_as_linked              ? find(input)
                                                                  : recall(input);
    if (part) {
      entry.parts.push_back(*part);
      entries_[*part].is_part = true;
    } else {
      entry.unknown_inputs.push_back(input);
    }
  }
}

WholeBuild Ledger::add(Product product) {
  product.path = real_path(product.path);
  std::ranges::transform(product.inputs, product.inputs.begin(), real_path);
  Entry entry{.product = std::move(product), .is_fresh = true};
  absorb_former_self(entry);
  note_state(entry);
  return describe({append(std::move(entry))});
}

std::vector<Ledger::Index> Ledger::parts_under(Index root, bool through_libraries) {
  std::vector<Index> found = {root};
  std::set<Index> seen = {root};
  for (std::size_t at = 0; at < found.size(); ++at) {
    resolve(found[at]);
    for (const Index part : entries_[found[at]].parts) {
      if ((through_libraries || !entries_[part].product.is_linked) && seen.insert(part).second)
        found.push_back(part);
    }
  }
  return found;
}

WholeBuild Ledger::describe(const std::vector<Index>& roots) {
  std::set<Index> all;
  for (const Index root : roots) {
    if (!all.contains(root))
      std::ranges::copy(parts_under(root, true), std::inserter(all, all.end()));
  }
  WholeBuild whole;
  std::map<Index, std::set<std::string>> programs_of;
  for (const Index index : all) {
    const Product& product = entries_[index].product;
    if (!product.is_linked) continue;
    // A script may link several programs to one name.
    const std::string name = fmt::format("{} {}", product.path, index);
    for (const Index part : parts_under(index, false)) programs_of[part].insert(name);
    const auto has_cuda = [&](Index part) { return compiles_cuda(entries_[part].product); };
    whole.programs.push_back({&product, std::ranges::any_of(parts_under(index, true), has_cuda)});
  }
  std::map<CompileCommand, Compile> units;
  for (const Index index : all) {
    const Entry& entry = entries_[index];
    whole.unknown_inputs.insert(entry.unknown_inputs.begin(), entry.unknown_inputs.end());
    whole.output_folders.insert(fs::path(entry.product.path).parent_path());
    for (const Compile& compile : entry.product.compiles) {
      if (!stamp_of(entry.product.path).empty() && !is_unchanged(entry)) {
        whole.replaced.insert(compile.entry.command.file);
        continue;
      }
      Compile& unit = units.try_emplace(compile.entry.command, compile).first->second;
      if (entry.is_fresh) unit.facts = compile.facts;
      unit.entry.programs.insert(programs_of[index].begin(), programs_of[index].end());
    }
  }
  for (auto& [command, unit] : units) whole.units.push_back(std::move(unit));
  return whole;
}

// An object that is no longer linked, and a program whose sources are gone, have left the build.
std::vector<Ledger::Index> Ledger::remembered_roots(const std::set<std::string>& builds) {
  const auto lacks_source = [&](Index part) {
    return std::ranges::any_of(entries_[part].product.compiles, [](const Compile& compile) {
      return stamp_of(compile.entry.command.file).empty();
    });
  };
  std::vector<Index> roots;
  for (const std::string& build : builds) {
    const std::optional<Json> paths =
        folder_ ? folder_->load(entry_name("build", build)) : std::nullopt;
    for (const std::string& path : paths.value_or(Json::array()).get<Words>()) {
      const std::optional<Index> index = recall(path);
      if (!index || entries_[*index].is_fresh || stamp_of(path).empty()) continue;
      const bool stands_alone = !entries_[*index].is_part || entries_[*index].product.is_linked;
      if (stands_alone && std::ranges::none_of(parts_under(*index, false), lacks_source))
        roots.push_back(*index);
    }
  }
  return roots;
}

void Ledger::save(const std::set<std::string>& builds, const std::vector<Index>& roots) {
  if (!folder_) return;
  for (const auto& [path, index] : by_path_) {
    Entry& entry = entries_[index];
    // Since it was made, the build may have stripped or indexed it.
    if (entry.is_fresh) note_state(entry);
    if (entry.stamp.empty()) continue;
    folder_->store(entry_name("product", path), {{"product", entry.product},
                                                 {"stamp", entry.stamp},
                                                 {"content", entry.content},
                                                 {"is_part", entry.is_part}});
  }
  for (const std::string& build : builds) {
    const Json listed = folder_->load(entry_name("build", build)).value_or(Json::array());
    std::set<std::string> paths = listed;
    for (const Index root : roots) {
      if (entries_[root].product.build == build) paths.insert(entries_[root].product.path);
    }
    std::erase_if(paths, [](const std::string& path) { return stamp_of(path).empty(); });
    if (Json(paths) != listed) folder_->store(entry_name("build", build), paths);
  }
}

WholeBuild Ledger::close(std::set<std::string> builds, const std::string& command) {
  builds.insert(command);
  std::vector<Index> roots = remembered_roots(builds);
  for (Index index = 0; index < entries_.size(); ++index) {
    if (!entries_[index].is_fresh) continue;
    if (entries_[index].product.build.empty()) entries_[index].product.build = command;
    roots.push_back(index);
  }
  WholeBuild whole = describe(roots);
  save(builds, roots);
  return whole;
}

}  // namespace cuda_doctor::watch
