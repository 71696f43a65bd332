#include "util/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void fail_on_file(std::string_view action, const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw Error("cannot {} {}: {}", action, path.string(), cause);
}

bool write_bytes(const fs::path& path, std::string_view content) {
  File file(std::fopen(path.c_str(), "wbe"), std::fclose);
  return file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
         std::fclose(file.release()) == 0;
}

std::string temporary_name_prefix() {
  return fmt::format("cuda-doctor-tmp{}-", getpid());
}

}  // namespace

std::string read_file(const fs::path& path, std::uintmax_t limit) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail_on_file("read", path);
  const auto refuse_past_limit = [&](std::uintmax_t size) {
    if (size > limit) throw Error("{} is over the limit of {} MiB", path.string(), limit >> 20);
  };
  refuse_past_limit(status.st_size);
  std::string content;
  content.reserve(status.st_size);
  std::array<char, 1 << 16> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    refuse_past_limit(content.size() + count);
    content.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail_on_file("read", path);
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  if (!write_bytes(path, content)) fail_on_file("write", path);
}

void write_file_atomically(const fs::path& path, std::string_view content) {
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old)) return write_file(path, content);

  static std::atomic<unsigned> serial;
  const fs::path target = fs::exists(old) ? fs::canonical(path) : path;
  const fs::path draft = fmt::format("{}.{}-{}.tmp", target.string(), getpid(), serial++);
  const bool written = write_bytes(draft, content);
  if (written && fs::exists(old)) fs::permissions(draft, old.permissions(), ignored);
  if (!written || std::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    fs::remove(draft, ignored);
    errno = cause;
    fail_on_file("write", path);
  }
}

fs::path normal_path(const fs::path& path) {
  fs::path normal;
  for (const fs::path& part : fs::absolute(path)) {
    if (part == "..") {
      std::error_code ignored;
      const fs::path target = fs::is_symlink(normal, ignored) ? fs::canonical(normal, ignored) : "";
      normal = (target.empty() ? normal : target).parent_path();
    } else if (!part.empty() && part != ".") {
      normal /= part;
    }
  }
  return normal;
}

std::string display_path(const fs::path& path) {
  const fs::path absolute = normal_path(path);
  const fs::path relative = absolute.lexically_relative(fs::current_path());
  return (relative.empty() || *relative.begin() == ".." ? absolute : relative).string();
}

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::optional<fs::path> find_program(const std::string& name) {
  const auto runnable = [](const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
  };
  if (contains(name, "/")) return runnable(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  for (const std::string& folder : split(environment_variable("PATH"), ':')) {
    const fs::path candidate = fs::path(folder) / name;
    if (runnable(candidate)) return fs::absolute(candidate);
  }
  return std::nullopt;
}

TempDir::TempDir() {
  const std::string configured = environment_variable("TMPDIR");
  const fs::path parent = fs::absolute(configured.empty() ? "/tmp" : configured);
  std::string pattern = (parent / temporary_name_prefix()).string() + "XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail_on_file("make a temporary folder in", parent);
  path_ = pattern;
}

bool TempDir::holds(const std::string& path) {
  static const std::string folder = "/" + temporary_name_prefix();
  return contains(path, folder);
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace cuda_doctor
