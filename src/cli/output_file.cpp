#include "cli/output_file.h"

#include <re2/re2.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <fstream>

#include "report/formats.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

// The cache does not open a larger input again while its time and size stay the same.
constexpr std::uintmax_t kLargestWatchedFile = 1 << 20;

// It may lead to a file that the shell has open, which is added to and not replaced.
bool is_open_stream(const fs::path& file) {
  static const RE2 kStream(R"(/dev/stderr|(?:/dev|/proc/self)/fd/\d+)");
  return RE2::FullMatch(file.string(), kStream);
}

[[noreturn]] void fail_to_write(const fs::path& file) {
  throw Error("cannot write {}: {}", file.string(), std::generic_category().message(errno));
}

[[noreturn]] void refuse_input(const fs::path& file) {
  throw Error("the report would overwrite {}, which is an input", file.string());
}

void require_writable(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_directory(file, ignored))
    throw Error("cannot write {}: it is a folder", file.string());
  const fs::path needed = fs::exists(file, ignored) ? file : fs::absolute(file).parent_path() / "";
  if (access(needed.c_str(), W_OK) != 0) fail_to_write(file);
}

bool holds_report(const fs::path& file) {
  std::array<char, 4096> opening{};
  std::ifstream stream(file, std::ios::binary);
  stream.read(opening.data(), opening.size());
  return is_rendered_report({opening.data(), static_cast<std::size_t>(stream.gcount())});
}

bool is_named_like_report(const fs::path& file) {
  static const RE2 kOfBuild(R"(compile_commands\.json|CMake\w+\.(?:txt|json))");
  return format_of_file(file) && !RE2::FullMatch(file.filename().string(), kOfBuild);
}

bool lies_in(const fs::path& file, const fs::path& folder) {
  std::error_code ignored;
  for (fs::path above = file; above.has_relative_path(); above = above.parent_path()) {
    if (fs::equivalent(above.parent_path(), folder, ignored)) return true;
  }
  return false;
}

}  // namespace

OutputFile::OutputFile(fs::path path, const std::vector<fs::path>& named_inputs)
    : path_(std::move(path)) {
  require_writable(path_);
  std::error_code ignored;
  if (is_open_stream(path_) || !fs::is_regular_file(path_, ignored)) return;
  for (const fs::path& input : named_inputs) {
    if (fs::equivalent(path_, input, ignored)) refuse_input(path_);
  }
  if (holds_report(path_)) return;

  const fs::path real = fs::canonical(path_);
  const std::uintmax_t size = fs::file_size(real);
  if (size == 0 && is_named_like_report(real)) return;
  for (const fs::path& input : named_inputs) {
    if (size > 0 && lies_in(real, input)) refuse_input(path_);
  }
  if (size == 0 || (size <= kLargestWatchedFile && is_named_like_report(real))) {
    watch_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify_add_watch(watch_, real.c_str(), IN_OPEN) >= 0 || size == 0) return;
    close(watch_);
  }
  throw Error(
      "the report would overwrite {}, which is no earlier report and may be an input; remove it or "
      "name another file",
      path_.string());
}

OutputFile::~OutputFile() {
  if (watch_ >= 0) close(watch_);
}

void OutputFile::require_unread() const {
  std::array<char, sizeof(inotify_event) + NAME_MAX + 1> event{};
  if (watch_ >= 0 && read(watch_, event.data(), event.size()) > 0) refuse_input(path_);
}

void OutputFile::write(std::string_view report) const {
  if (!is_open_stream(path_)) return write_file_atomically(path_, report);
  std::ofstream stream(path_, std::ios::binary | std::ios::app);
  if (!(stream << report).flush()) fail_to_write(path_);
}

}  // namespace cuda_doctor
