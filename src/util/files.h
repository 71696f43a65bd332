#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cuda_doctor {

namespace fs = std::filesystem;

inline constexpr std::uintmax_t kDefaultFileLimit = 1ULL << 30;

// These throw Error, naming the path and the cause.
std::string read_file(const fs::path& path, std::uintmax_t limit = kDefaultFileLimit);
void write_file(const fs::path& path, std::string_view content);

// Leaves either the whole new content or the old file. A device or a pipe is written directly.
void write_file_atomically(const fs::path& path, std::string_view content);

// Absolute, and without `.` or `..`. A `..` leaves the target of a link, as it does for the system.
fs::path normal_path(const fs::path& path);

// Relative to the working directory when it lies below it, absolute otherwise.
std::string display_path(const fs::path& path);

// The variable's value; empty when it is not set.
std::string environment_variable(const std::string& name);

// What a shell would run for `name`: a path as it is, a bare name from PATH.
std::optional<fs::path> find_program(const std::string& name);

// A private folder under TMPDIR that is removed with this object.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  // Whether the path lies in a folder that this process has made, now or earlier.
  static bool holds(const std::string& path);

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

}  // namespace cuda_doctor
