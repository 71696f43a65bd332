#include "toolchain/nvcc_arguments.h"

#include <algorithm>
#include <array>

#include "toolchain/shell_words.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

enum class Takes { nothing, value, value_maybe_glued };

struct KnownOption {
  std::string_view name;
  std::string_view long_name;
  Takes takes = Takes::value;
};

// Every option that takes a value, and the switches that something here looks at.
constexpr auto kKnownOptions = std::to_array<KnownOption>({
    {"-D", "--define-macro", Takes::value_maybe_glued},
    {"-U", "--undefine-macro", Takes::value_maybe_glued},
    {"-I", "--include-path", Takes::value_maybe_glued},
    {"-L", "--library-path", Takes::value_maybe_glued},
    {"-l", "--library", Takes::value_maybe_glued},
    {"-O", "--optimize", Takes::value_maybe_glued},
    {"-t", "--threads", Takes::value_maybe_glued},
    {"-m", "--machine", Takes::value_maybe_glued},
    {"-o", "--output-file"},
    {"-odir", "--output-directory"},
    {"-MF", "--dependency-output"},
    {"-MT", "--dependency-target-name"},
    {"-include", "--pre-include"},
    {"-isystem", "--system-include"},
    {"-ccbin", "--compiler-bindir"},
    {"-arbin", "--archiver-binary"},
    {"-cudart", "--cudart"},
    {"-cudadevrt", "--cudadevrt"},
    {"-ldir", "--libdevice-directory"},
    {"-target-dir", "--target-directory"},
    {"-opt-info", "--optimization-info"},
    {"-Ofc", "--Ofast-compile"},
    {"-dopt", "--dopt"},
    {"-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit"},
    {"-ftemplate-depth", "--ftemplate-depth"},
    {"-x", "--x"},
    {"-std", "--std"},
    {"-Xcompiler", "--compiler-options"},
    {"-Xlinker", "--linker-options"},
    {"-Xarchive", "--archive-options"},
    {"-Xptxas", "--ptxas-options"},
    {"-Xnvlink", "--nvlink-options"},
    {"-Xcudafe", "--cudafe-options"},
    {"-Xcicc", "--cicc-options"},
    {"-Xfatbin", "--fatbin-options"},
    {"-static-global-template-stub", "--static-global-template-stub"},
    {"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility"},
    {"-split-compile", "--split-compile"},
    {"-split-compile-extended", "--split-compile-extended"},
    {"-fdevice-time-trace", "--fdevice-time-trace"},
    {"-keep-dir", "--keep-dir"},
    {"-time", "--time"},
    {"-run-args", "--run-args"},
    {"-idp", "--input-drive-prefix"},
    {"-ddp", "--dependency-drive-prefix"},
    {"-dp", "--drive-prefix"},
    {"-arch", "--gpu-architecture"},
    {"-code", "--gpu-code"},
    {"-gencode", "--generate-code"},
    {"-rdc", "--relocatable-device-code"},
    {"-e", "--entries"},
    {"-maxrregcount", "--maxrregcount"},
    {"-ftz", "--ftz"},
    {"-prec-div", "--prec-div"},
    {"-prec-sqrt", "--prec-sqrt"},
    {"-fmad", "--fmad"},
    {"-default-stream", "--default-stream"},
    {"-Werror", "--Werror"},
    {"-qpp-config", "--qpp-config"},
    {"-diag-error", "--diag-error"},
    {"-diag-suppress", "--diag-suppress"},
    {"-diag-warn", "--diag-warn"},
    {"-hls", "--host-linker-script"},
    {"-jtd", "--jump-table-density"},
    {"-device-stack-protector", "--device-stack-protector"},
    {"-compress-mode", "--compress-mode"},
    {"-frandom-seed", "--frandom-seed"},
    {"-sanitize", "--sanitize"},
    {"-optf", "--options-file"},
    {"-c", "--compile", Takes::nothing},
    {"-dc", "--device-c", Takes::nothing},
    {"-dw", "--device-w", Takes::nothing},
    {"-dlink", "--device-link", Takes::nothing},
    {"-link", "--link", Takes::nothing},
    {"-lib", "--lib", Takes::nothing},
    {"-run", "--run", Takes::nothing},
    {"-cuda", "--cuda", Takes::nothing},
    {"-cubin", "--cubin", Takes::nothing},
    {"-fatbin", "--fatbin", Takes::nothing},
    {"-ptx", "--ptx", Takes::nothing},
    {"-optix-ir", "--optix-ir", Takes::nothing},
    {"-ltoir", "--ltoir", Takes::nothing},
    {"-E", "--preprocess", Takes::nothing},
    {"-M", "--generate-dependencies", Takes::nothing},
    {"-MM", "--generate-nonsystem-dependencies", Takes::nothing},
    {"-MD", "--generate-dependencies-with-compile", Takes::nothing},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", Takes::nothing},
    {"-MP", "--generate-dependency-targets", Takes::nothing},
    {"-G", "--device-debug", Takes::nothing},
    {"-lineinfo", "--generate-line-info", Takes::nothing},
    {"-dlto", "--dlink-time-opt", Takes::nothing},
    {"-lto", "--lto", Takes::nothing},
    {"-gen-opt-lto", "--gen-opt-lto", Takes::nothing},
    {"-keep", "--keep", Takes::nothing},
    {"-save-temps", "--save-temps", Takes::nothing},
    {"-objtemp", "--objdir-as-tempdir", Takes::nothing},
    {"-clean", "--clean-targets", Takes::nothing},
    {"-dryrun", "--dryrun", Takes::nothing},
    {"-v", "--verbose", Takes::nothing},
    {"-fdevice-syntax-only", "--fdevice-syntax-only", Takes::nothing},
    {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", Takes::nothing},
    {"-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker", Takes::nothing},
    {"-forward-unknown-opts", "--forward-unknown-opts", Takes::nothing},
});

constexpr int kMaxOptionsFileDepth = 16;

const KnownOption* known_option(std::string_view name) {
  const auto* known = std::ranges::find_if(kKnownOptions, [&](const KnownOption& option) {
    return option.name == name || option.long_name == name;
  });
  return known == kKnownOptions.end() ? nullptr : known;
}

// `-mavx2` and `-trigraphs` are the host compiler's, not `-m` or `-t` with a value.
bool is_glued_value(const std::string& word) {
  const KnownOption* known = known_option(word.substr(0, 2));
  if (known == nullptr || known->takes != Takes::value_maybe_glued) return false;
  return !contains("mtO", word.substr(1, 1)) ||
         word.find_first_not_of("0123456789", 2) == std::string::npos;
}

NvccOption take_nvcc_option(const std::vector<std::string>& arguments, std::size_t& next) {
  const std::string& word = arguments[next++];
  if (word.size() < 2 || word[0] != '-') return {"", word, {word}};
  const std::size_t equals = word.find('=');
  if (const KnownOption* known = known_option(word.substr(0, equals))) {
    NvccOption option{std::string(known->name), "", {word}};
    if (equals != std::string::npos) {
      option.value = word.substr(equals + 1);
    } else if (known->takes != Takes::nothing && next < arguments.size() &&
               !(word == "-Werror" && arguments[next].starts_with('-'))) {
      option.value = option.words.emplace_back(arguments[next++]);
    }
    return option;
  }
  if (is_glued_value(word)) return {word.substr(0, 2), word.substr(2), {word}};
  return {word, "", {word}};
}

void append_nvcc_options(const std::vector<std::string>& arguments, const fs::path& directory,
                         int depth, std::vector<NvccOption>& options,
                         std::vector<fs::path>& files_read) {
  if (depth > kMaxOptionsFileDepth) {
    throw Error("options files are nested more than {} deep", kMaxOptionsFileDepth);
  }
  for (std::size_t next = 0; next < arguments.size();) {
    NvccOption option = take_nvcc_option(arguments, next);
    std::vector<std::string> files;
    if (option.name == "-optf") files = list_items(option.value);
    // nvcc refuses `@file`, but ninja's response files stand in databases in that form.
    if (option.name.empty() && option.value.starts_with('@')) files = {option.value.substr(1)};
    if (files.empty()) options.push_back(std::move(option));
    for (const std::string& file : files) {
      const std::string text = read_file(files_read.emplace_back(directory / file));
      append_nvcc_options(split_response_file(text, false), directory, depth + 1, options,
                          files_read);
    }
  }
}

}  // namespace

std::vector<NvccOption> parse_nvcc_options(const std::vector<std::string>& arguments,
                                           const fs::path& directory,
                                           std::vector<fs::path>* files_read) {
  std::vector<NvccOption> options;
  std::vector<fs::path> files;
  append_nvcc_options(arguments, directory, 0, options, files_read ? *files_read : files);
  return options;
}

NvccOption make_nvcc_option(const std::string& name, const std::string& value) {
  return {name, value, {value.empty() ? name : fmt::format("{}={}", name, value)}};
}

std::vector<std::string> words_of(const std::vector<NvccOption>& options) {
  std::vector<std::string> words;
  for (const NvccOption& option : options) {
    words.insert(words.end(), option.words.begin(), option.words.end());
  }
  return words;
}

bool selects_architecture(const NvccOption& option) {
  return option.name == "-arch" || option.name == "-code" || option.name == "-gencode";
}

std::vector<std::string> list_items(const std::string& value) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (value[at] == '\\' && at + 1 < value.size()) {
      items.back() += value[++at];
    } else if (value[at] == '"') {
      quoted = !quoted;
    } else if (value[at] == ',' && !quoted) {
      items.emplace_back();
    } else {
      items.back() += value[at];
    }
  }
  std::erase(items, "");
  return items;
}

std::vector<std::string> host_flags_of(const NvccOption& option) {
  if (option.name != "-Xcompiler") {
    const bool unknown = !option.name.empty() && known_option(option.name) == nullptr;
    return unknown ? option.words : std::vector<std::string>();
  }
  std::vector<std::string> flags;
  for (const std::string& item : list_items(option.value)) {
    const std::vector<std::string> words = split_response_file(item, true);
    flags.insert(flags.end(), words.begin(), words.end());
  }
  return flags;
}

std::vector<std::string> defined_macros(const std::vector<NvccOption>& options) {
  std::vector<std::string> macros;
  const auto apply = [&](bool defines, const std::string& macro) {
    const auto name_of = [](const std::string& text) { return text.substr(0, text.find('=')); };
    std::erase_if(macros, [&](const std::string& old) { return name_of(old) == name_of(macro); });
    if (defines) macros.push_back(macro);
  };
  for (const NvccOption& option : options) {
    if (option.name == "-D" || option.name == "-U") {
      for (const std::string& macro : list_items(option.value)) apply(option.name == "-D", macro);
    }
    for (const std::string& flag : host_flags_of(option)) {
      if (flag.starts_with("-D") || flag.starts_with("-U")) apply(flag[1] == 'D', flag.substr(2));
    }
  }
  return macros;
}

}  // namespace cuda_doctor
