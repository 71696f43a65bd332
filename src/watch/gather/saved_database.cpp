#include "watch/gather/saved_database.h"

#include "toolchain/compile_database.h"
#include "util/error.h"
#include "util/json.h"

namespace cuda_doctor::watch {

fs::path database_file(const fs::path& place) {
  fs::path file =
      fs::absolute(place.extension() == ".json" ? place : place / "compile_commands.json");
  if (fs::is_regular_file(place) && place.extension() != ".json")
    throw Error("--compile-commands {}: give a folder, or a name that ends in .json",
                place.string());
  if (fs::is_regular_file(file) && !fs::is_empty(file)) read_compile_database(file);
  return file;
}

void save_database(const fs::path& file, const std::vector<DatabaseEntry>& entries) {
  Json database = Json::array();
  for (const DatabaseEntry& entry : entries) {
    const CompileCommand& command = entry.command;
    Words words;
    // Editors look for the compiler in the first word, so only what shapes the code goes before it.
    for (const auto& [name, value] : command.environment) {
      if (!value.empty() && name != "PATH" && name != "LD_LIBRARY_PATH")
        words.push_back(fmt::format("{}={}", name, value));
    }
    if (!words.empty()) words.insert(words.begin(), "env");
    words.insert(words.end(), command.arguments.begin(), command.arguments.end());
    database.push_back(
        {{"directory", command.directory}, {"file", command.file}, {"arguments", words}});
  }
  fs::create_directories(file.parent_path());
  write_file_atomically(file, dump_json(database, 2) + "\n");
}

}  // namespace cuda_doctor::watch
