#include "watch/rules/commands.h"

#include <re2/re2.h>

#include <algorithm>

#include "toolchain/build_rule.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor::watch {
namespace {

bool has_name(const std::string& program, const RE2& pattern) {
  return RE2::FullMatch(fs::path(program).filename().string(), pattern);
}

std::string path_in(const CompileCommand& command, const std::string& name) {
  return normal_path(fs::path(command.directory) / name);
}

bool is_binary_input(const std::string& word) {
  static const RE2 kBinary(R"((?s)[^-].*\.(o|obj|os|lo|a|so(\.\d+)*))", RE2::Latin1);
  return RE2::FullMatch(word, kBinary);
}

bool has_any(const Invocation& invocation, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return invocation.has(name); });
}

// Also those behind -Wl and -Xlinker.
Invocation linker_view(const Invocation& invocation, const fs::path& directory) {
  Words words;
  for (const Option& option : invocation.options) {
    const bool is_list =
        invocation.dialect == Dialect::nvcc && (option.name == "-l" || option.name == "-L");
    if (option.name == "-Xlinker" || option.name == "-Xcompiler" ||
        option.name.starts_with("-Wl,")) {
      std::ranges::move(split(option.value.empty() ? option.words[0] : option.value, ','),
                        std::back_inserter(words));
    } else if (is_list) {
      for (const std::string& item : list_items(option.value)) words.push_back(option.name + item);
    } else if (option.is_input() || option.name == "-l" || option.name == "-L") {
      words.insert(words.end(), option.words.begin(), option.words.end());
    }
  }
  return Invocation::parse(Dialect::host, "ld", words, directory);
}

// Only in the folders that the command names: the system's libraries are no part of a build.
std::string find_library(const std::string& name, const Invocation& link,
                         const CompileCommand& command) {
  const Words files = name.starts_with(':')
                          ? Words{name.substr(1)}
                          : Words{fmt::format("lib{}.so", name), fmt::format("lib{}.a", name)};
  for (const Option& option : link.options) {
    for (const std::string& file : option.name == "-L" ? files : Words()) {
      std::string path = path_in(command, fs::path(option.value) / file);
      if (std::error_code ignored; fs::exists(path, ignored)) return path;
    }
  }
  return "";
}

Words inputs_of_link(const Invocation& invocation, const CompileCommand& command,
                     const std::string& output) {
  const Invocation link = linker_view(invocation, command.directory);
  Words inputs;
  bool is_name = false;
  for (const Option& option : link.options) {
    const std::string path = option.name == "-l" ? find_library(option.value, link, command)
                             : option.is_input() && !is_name && is_binary_input(option.value)
                                 ? path_in(command, option.value)
                                 : "";
    is_name = option.name == "-soname" || option.name == "--soname" || option.name == "-h";
    if (std::error_code ignored;
        !path.empty() && (path == output || fs::is_regular_file(path, ignored)))
      inputs.push_back(path);
  }
  return inputs;
}

std::vector<Compile> compiles_of(const Invocation& invocation, CompileCommand command) {
  std::vector<Compile> compiles;
  for (const Option& option : invocation.options) {
    if (!option.is_input() || is_binary_input(option.value)) continue;
    command.file = path_in(command, option.value);
    const Language language = language_of(invocation, command.file);
    std::error_code ignored;
    const bool is_source = language != Language::other && language != Language::unknown;
    if (is_source && fs::is_regular_file(command.file, ignored) &&
        !command.file.starts_with("/dev/fd/") && command.file != "/dev/stdin") {
      compiles.push_back({describe_command(command)});
    } else if (language == Language::cuda && option.value != "/dev/null" &&
               invocation.last_value("-o") != "/dev/null") {
      compiles.push_back({describe_command(command)});
      compiles.back().entry.problem = "the compiler read it from a pipe, or it does not exist";
    }
  }
  return compiles;
}

std::string default_output(const Invocation& invocation, const fs::path& source) {
  std::string suffix = ".o";
  for (const char* phase : {"ptx", "cubin", "fatbin"}) {
    if (invocation.has(fmt::format("-{}", phase))) suffix = phase;
  }
  return fs::path(invocation.last_value("-odir")) / source.filename().replace_extension(suffix);
}

std::vector<Product> products_of_driver(const Invocation& invocation, const CompileCommand& command,
                                        bool is_compiler) {
  if (has_any(invocation, {"-E", "-M", "-MM", "-fsyntax-only", "-dryrun", "-###", "-cc1", "-cc1as",
                           "-clean", "-V", "--version", "-h", "--help"}))
    return {};
  std::vector<Compile> compiles =
      is_compiler ? compiles_of(invocation, command) : std::vector<Compile>();
  const std::string named = invocation.last_value("-o");
  if (invocation.has(kNoLink) && !invocation.has("-dlink")) {
    if (!named.empty())
      return {Product{.path = path_in(command, named), .compiles = std::move(compiles)}};
    std::vector<Product> products;
    for (const Option& option : invocation.options) {
      if (!option.is_input() || is_binary_input(option.value)) continue;
      Product& product = products.emplace_back(
          Product{path_in(command, default_output(invocation, option.value))});
      std::ranges::copy_if(compiles, std::back_inserter(product.compiles),
                           [&](const Compile& compile) {
                             return compile.entry.command.file == path_in(command, option.value);
                           });
    }
    return products;
  }
  const bool links_devices = invocation.has("-dlink");
  const std::string path = path_in(command, !named.empty()  ? named
                                            : links_devices ? "a_dlink.o"
                                                            : "a.out");
  Product product{path,
                  !links_devices && !has_any(invocation, {"-r", "-lib"}) && !path.ends_with(".o"),
                  std::move(compiles), inputs_of_link(invocation, command, path)};
  if (named.empty() && product.compiles.empty() && product.inputs.empty()) return {};
  return {std::move(product)};
}

// `ar rcs lib.a a.o` and `objcopy in.o out.o` name their files by position.
Product product_of_files(const std::string& output, const Invocation& invocation,
                         const CompileCommand& command) {
  Product product{output};
  for (const Option& option : invocation.options) {
    if (option.is_input() && is_binary_input(option.value))
      product.inputs.push_back(path_in(command, option.value));
  }
  return product;
}

}  // namespace

Role role_of(const std::string& program) {
  static const std::pair<Role, RE2> kRoles[] = {
      {Role::front_end, R"(cicc|cudafe\+\+)"},
      {Role::build_tool, "g?make|ninja(-build)?|samu"},
      {Role::launcher, "s?ccache|buildcache|distcc|icecc"},
      {Role::tool,
       R"((.*-)?(ar|as|ld(\.\w+)?|objcopy|[ny]asm|ispc|rustc|nvlink|\w*fortran|flang(-new)?|if(ort|x))(-[\d.]+)?)"},
      {Role::remote, "docker|podman|nerdctl|kubectl|ssh|srun|sbatch"},
      {Role::debugger,
       "(cuda-)?gdb|lldb(-server)?|[sl]trace|rr|proot|compute-sanitizer|cuda-doctor(-static)?"}};
  for (const auto& [role, names] : kRoles) {
    if (has_name(program, names)) return role;
  }
  return looks_like_compiler(program) ? Role::compiler : Role::none;
}

std::string folder_of_build(const CompileCommand& command) {
  static const RE2 kFolder("(?s)(?:-C|--directory=?)(.*)", RE2::Latin1);
  static const RE2 kQuestion("--version|--help|-t");
  fs::path folder = command.directory;
  for (std::size_t at = 1; at < command.arguments.size(); ++at) {
    std::string name;
    if (RE2::FullMatch(command.arguments[at], kQuestion)) return "";
    if (!RE2::FullMatch(command.arguments[at], kFolder, &name)) continue;
    folder /= name.empty() && at + 1 < command.arguments.size() ? command.arguments[++at] : name;
  }
  std::error_code ignored;
  return fs::weakly_canonical(normal_path(folder), ignored);
}

bool may_compile(const Words& arguments) {
  return std::ranges::any_of(arguments, [](const std::string& argument) {
    return std::ranges::any_of(split(argument, ' '), [](const std::string& word) {
      return word == "cmake" || role_of(word) == Role::compiler ||
             role_of(word) == Role::build_tool;
    });
  });
}

bool is_configuration_test(const std::string& path) {
  static const RE2 kTest(
      R"(/CMakeFiles/(CMakeScratch|CMakeTmp|[^/]*/CompilerId\w*|_CMakeLTOTest[^/]*|Find\w+|Check\w+|FortranCInterface)(/|$))"
      R"(|/(meson-private|\.sconf_temp)(/|$)|/conftest(\.\w+)?$)",
      RE2::Latin1);
  return RE2::PartialMatch(path, kTest);
}

std::string archive_of(const CompileCommand& command) {
  static const RE2 kArchiver(R"((.*-)?ar(-[\d.]+)?)");
  static const RE2 kAdds("-?[a-zA-Z]*[qr][a-zA-Z]*");
  const Words& words = command.arguments;
  if (!has_name(words[0], kArchiver)) return "";
  const auto mode = std::find_if(words.begin() + 1, words.end(), [](const std::string& word) {
    return RE2::FullMatch(word, kAdds);
  });
  const auto archive = std::find_if(mode, words.end(), is_binary_input);
  return archive == words.end() ? "" : path_in(command, *archive);
}

std::vector<Product> products_of(const CompileCommand& command) {
  static const RE2 kObjcopy(R"((.*-)?objcopy(-[\d.]+)?)");
  const std::string& program = command.arguments[0];
  const bool is_compiler = role_of(program) != Role::tool;
  const Invocation invocation = Invocation::of(command, describe_command(command).dialect());
  if (const std::string archive = archive_of(command); !archive.empty())
    return {product_of_files(archive, invocation, command)};
  if (has_name(program, kObjcopy)) {
    Product product =
        product_of_files(path_in(command, command.arguments.back()), invocation, command);
    if (!is_binary_input(product.path) || product.inputs.empty()) return {};
    // With one file it works in place. With two, the last is only written.
    if (product.inputs.size() > 1 || invocation.has("-I")) product.inputs.pop_back();
    return {std::move(product)};
  }
  if (!is_compiler && !invocation.has("-o") && !invocation.has("-c")) return {};
  return products_of_driver(invocation, command, is_compiler);
}

}  // namespace cuda_doctor::watch
