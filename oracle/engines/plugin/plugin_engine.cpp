#include "oracle/engines/plugin/plugin_engine.h"

#include "backend/ir/try.h"
#include "oracle/engines/plugin/module_view.h"
#include "oracle/engines/shared/in_process.h"
#include "oracle/system/files.h"

#include <lockstep/plugin.h>

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <string>
#include <utility>

namespace lockstep::oracle {
namespace {

using Handle = std::unique_ptr<void, void (*)(void *)>;

/// With a zero after the room that a plug-in may fill.
using Message = std::array<char, LOCKSTEP_MESSAGE_SIZE + 1>;

class PluginCode final : public LoadedCode {
public:
  PluginCode(const lockstep_plugin &plugin, void *code)
      : plugin_(plugin), code_(code, plugin.release) {}

  void *address(std::string_view name) const override {
    return plugin_.address(code_.get(), std::string(name).c_str());
  }
  std::span<const uint8_t> instructions(std::string_view /*name*/) const override { return {}; }
  std::vector<StageTime> stageTimes() const override { return {}; }

private:
  const lockstep_plugin &plugin_;
  Handle code_;
};

class PluginEngine final : public InProcessEngine {
public:
  PluginEngine(const EngineSpec &spec, const lockstep_plugin &plugin, void *engine)
      : plugin_(plugin), engine_(engine, plugin.destroy), path_(spec.name),
        info_{.spec = spec.text,
              .family = plugin.family,
              .version = plugin.version,
              .machine = "x86-64",
              .codeGenerator = "compiler"} {}

  const EngineInfo &info() const override { return info_; }

  std::optional<Outsider> outsider() const override {
    return Outsider{identityOf(path_) + info_.spec + info_.version};
  }

  std::expected<std::unique_ptr<LoadedCode>, Failure>
  load(const Module &module, const SymbolResolver &resolve,
       const CompileRequest & /*request*/) override {
    llvm::BumpPtrAllocator arena;
    Message message{};
    void *code = nullptr;
    const lockstep_status status =
        plugin_.compile(engine_.get(), &viewOf(module, resolve, arena), &code, message.data());
    if (status != LOCKSTEP_OK) {
      const bool unsupported = status == LOCKSTEP_UNSUPPORTED;
      return std::unexpected(Failure{
          unsupported ? Failure::Kind::Unsupported : Failure::Kind::CompilerCrash, message.data()});
    }
    return std::make_unique<PluginCode>(plugin_, code);
  }

private:
  const lockstep_plugin &plugin_;
  Handle engine_;
  std::filesystem::path path_;
  EngineInfo info_;
};

/// The library stays loaded, as few compilers can be unloaded safely.
Result<const lockstep_plugin *> openPlugin(const std::string &path) {
  // Without a slash in it, the name would be searched for among the system's libraries.
  void *library = dlopen((std::filesystem::path(".") / path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return fail(fmt::format("cannot load the plug-in: {}", dlerror()));
  }
  const auto get =
      reinterpret_cast<decltype(&lockstep_get_plugin)>(dlsym(library, "lockstep_get_plugin"));
  const lockstep_plugin *plugin = get == nullptr ? nullptr : get();
  if (plugin == nullptr) {
    return fail(
        fmt::format("{} is no plug-in: it needs a lockstep_get_plugin that returns one", path));
  }
  if (plugin->interface_version == 0 || plugin->interface_version > LOCKSTEP_PLUGIN_VERSION) {
    return fail(fmt::format("{} has plug-in interface version {}, and this Lockstep knows up to {}",
                            path, plugin->interface_version, LOCKSTEP_PLUGIN_VERSION));
  }
  const bool complete = plugin->family && plugin->version && plugin->create && plugin->destroy &&
                        plugin->compile && plugin->address && plugin->release;
  if (!complete) {
    return fail(fmt::format("{} leaves a field of its lockstep_plugin null", path));
  }
  return plugin;
}

Result<std::unique_ptr<Engine>> createPluginEngine(const EngineSpec &spec) {
  const lockstep_plugin &plugin = *LOCKSTEP_TRY(openPlugin(spec.name));
  const std::string options = spec.options.empty() ? "" : spec.text.substr(spec.name.size() + 1);
  Message message{};
  void *engine = nullptr;
  if (plugin.create(options.c_str(), &engine, message.data()) != LOCKSTEP_OK) {
    return fail(fmt::format("{}: {}", spec.name, message.data()));
  }
  return std::make_unique<PluginEngine>(spec, plugin, engine);
}

} // namespace

EngineKind pluginEngineKind() {
  return {.name = "PATH.so",
          .summary = "A plug-in, in process",
          .options = "its own",
          .matches = [](std::string_view name) { return name.ends_with(".so"); },
          .create = createPluginEngine};
}

} // namespace lockstep::oracle
