#include "exec/cache.h"

#include <elf.h>
#include <fmt/ranges.h>
#include <link.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "util/error.h"
#include "util/hash.h"
#include "util/text.h"
#include "util/version.h"

namespace cuda_doctor {
namespace {

constexpr const char* kLargeFilesEntry = "large-files";

// The linker's notes, among which is a hash of this very executable.
std::string build_notes() {
  std::string notes;
  dl_iterate_phdr(
      [](dl_phdr_info* program, std::size_t /*size*/, void* result) {
        for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          if (segment.p_type != PT_NOTE) continue;
          // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
          const auto* start = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
          static_cast<std::string*>(result)->append(start, segment.p_memsz);
        }
        return 1;
      },
      &notes);
  return notes;
}

std::uintmax_t configured_max_bytes() {
  const std::string text = environment_variable("CUDA_DOCTOR_CACHE_MB");
  std::uint32_t mebibytes = 512;
  const char* end = text.data() + text.size();
  if (!text.empty() && std::from_chars(text.data(), end, mebibytes).ptr != end) {
    throw Error("CUDA_DOCTOR_CACHE_MB must be a whole number, not \"{}\"", text);
  }
  return std::uintmax_t{mebibytes} << 20;
}

// One string is much quicker to decode than thousands.
template <class Strings>
std::string pack_strings(const Strings& strings) {
  return fmt::format("{}", fmt::join(strings, std::string_view("\0", 1)));
}

std::set<std::string> unpack_strings(const Json& packed) {
  std::set<std::string> strings;
  for (std::string& text : split(packed.get_ref<const std::string&>(), '\0')) {
    strings.insert(strings.end(), std::move(text));
  }
  return strings;
}

std::string processor_features() {
  std::ifstream processors("/proc/cpuinfo");
  std::string line;
  while (std::getline(processors, line) && !line.starts_with("flags") &&
         !line.starts_with("Features")) {
  }
  return line;
}

}  // namespace

void Inputs::add(const Inputs& other) {
  const auto merge = [](auto& into, const auto& from) { into.insert(from.begin(), from.end()); };
  merge(files, other.files);
  merge(headers.folders, other.headers.folders);
  merge(headers.names, other.headers.names);
  merge(variables, other.variables);
  depends_on_processor = depends_on_processor || other.depends_on_processor;
  read_since = std::min(read_since, other.read_since);
  repeatable = repeatable && other.repeatable;
}

Cache::Cache(const std::optional<fs::path>& folder) : max_bytes_(configured_max_bytes()) {
  if (!folder) return;
  folder_.emplace(*folder);
  key_prefix_ = fmt::format("{} {}\n", tool_version(), hash_of(build_notes()));
  for (const char* name : kCompilerVariables) {
    key_prefix_ += fmt::format("{}={}\n", name, environment_variable(name));
  }
  if (const auto saved = folder_->load(kLargeFilesEntry)) files_.restore_large_files(*saved);
}

Cache::~Cache() {
  if (!folder_) return;
  if (const auto saved = files_.large_files_if_changed()) folder_->store(kLargeFilesEntry, *saved);
  if (stored_) folder_->trim(max_bytes_);
}

std::optional<fs::path> Cache::default_folder() {
  if (const fs::path own = environment_variable("CUDA_DOCTOR_CACHE_DIR"); !own.empty()) return own;
  if (const fs::path all = environment_variable("XDG_CACHE_HOME"); !all.empty()) {
    return all / "cuda-doctor";
  }
  const fs::path home = environment_variable("HOME");
  return home.empty() ? std::nullopt : std::optional(home / ".cache/cuda-doctor");
}

Json Cache::remember(const Json& key, const std::function<Json(Inputs&)>& make) {
  Inputs inputs;
  if (!folder_) return make(inputs);
  const std::vector<std::uint8_t> encoded = Json::to_msgpack(key);
  const std::string name = hash_of(key_prefix_ + std::string(encoded.begin(), encoded.end()));
  if (std::optional<Json> entry = folder_->load(name); entry && still_holds(*entry)) {
    return std::move(entry->at("value"));
  }
  const std::int64_t started = FileStates::now();
  Json value = make(inputs);
  if (std::optional<Json> entry = describe(std::move(inputs), started)) {
    (*entry)["value"] = value;
    folder_->store(name, *entry);
    stored_ = true;
  }
  return value;
}

std::string Cache::state_of(const Inputs& inputs, const std::vector<std::string>& headers) {
  std::string state = pack_strings(headers);
  for (const std::string& file : inputs.files) state += files_.content_hash(file) + '\n';
  for (const std::string& name : inputs.variables) state += environment_variable(name) + '\0';
  if (inputs.depends_on_processor) state += processor_features();
  return hash_of(state);
}

bool Cache::still_holds(const Json& entry) {
  const Inputs inputs{unpack_strings(entry.at("files")),
                      {unpack_strings(entry.at("folders")), unpack_strings(entry.at("names"))},
                      unpack_strings(entry.at("variables")),
                      entry.at("processor")};
  return entry.at("state") == state_of(inputs, files_.matches(inputs.headers));
}

// Nothing if an input changed after the work started: the compiler may have read either version.
std::optional<Json> Cache::describe(Inputs inputs, std::int64_t started) {
  if (!inputs.repeatable) return std::nullopt;
  std::erase_if(inputs.files, TempDir::holds);
  std::erase_if(inputs.headers.folders, TempDir::holds);
  const std::vector<std::string> headers = files_.matches(inputs.headers);
  const std::string state = state_of(inputs, headers);
  const auto changed = [&](const std::string& path) {
    return FileStates::change_time(path) >= std::min(started, inputs.read_since) &&
           !fs::is_directory(path);
  };
  if (std::ranges::any_of(inputs.files, changed) || std::ranges::any_of(headers, changed))
    return std::nullopt;
  return Json{{"files", pack_strings(inputs.files)},
              {"folders", pack_strings(inputs.headers.folders)},
              {"names", pack_strings(inputs.headers.names)},
              {"variables", pack_strings(inputs.variables)},
              {"processor", inputs.depends_on_processor},
              {"state", state}};
}

}  // namespace cuda_doctor
