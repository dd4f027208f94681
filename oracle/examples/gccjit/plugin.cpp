// A Lockstep plug-in for libgccjit: `lockstep fuzz -e build/gccjit.so:O2`. It takes the scalar ops.

#include "functions.h"

#include <lockstep/plugin.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <string_view>

namespace gccjit_plugin {
namespace {

struct Engine {
  int level = 2;
};

struct Code {
  std::unique_ptr<gcc_jit_result, void (*)(gcc_jit_result *)> result{nullptr,
                                                                     gcc_jit_result_release};
  std::vector<std::vector<uint8_t>> storage;
  std::vector<uint8_t *> globals;
  std::map<std::string, void *> addresses;
};

lockstep_status refuse(lockstep_status status, const char *cause, char *message) {
  std::snprintf(message, LOCKSTEP_MESSAGE_SIZE, "%s", cause);
  return status;
}

lockstep_status create(const char *options, void **engine, char *message) {
  const std::string_view level = *options == '\0' ? "O2" : options;
  if (level.size() != 2 || level[0] != 'O' || level[1] < '0' || level[1] > '3') {
    return refuse(LOCKSTEP_FAILED, "the options are O0, O1, O2 and O3", message);
  }
  *engine = new Engine{level[1] - '0'};
  return LOCKSTEP_OK;
}

void placeGlobals(const lockstep_module &module, Code &code) {
  for (const lockstep_global *global : std::span(module.globals, module.global_count)) {
    std::vector<uint8_t> &room = code.storage.emplace_back(global->size + global->alignment);
    void *start = room.data();
    size_t size = room.size();
    code.globals.push_back(
        static_cast<uint8_t *>(std::align(global->alignment, global->size, start, size)));
    std::copy_n(global->bytes, global->size, code.globals.back());
    code.addresses[global->name] = code.globals.back();
  }
}

void link(const lockstep_module &module, Code &code) {
  for (size_t index = 0; index < module.function_count; ++index) {
    const lockstep_function &function = *module.functions[index];
    code.addresses[function.name] =
        function.block_count == 0
            ? function.host_address
            : gcc_jit_result_get_code(code.result.get(), symbolOf(index).c_str());
  }
  for (size_t index = 0; index < module.global_count; ++index) {
    const lockstep_global &global = *module.globals[index];
    for (const lockstep_relocation *each : std::span(global.relocations, global.relocation_count)) {
      const char *name = each->to_function != 0 ? module.functions[each->target]->name
                                                : module.globals[each->target]->name;
      const uint64_t pointer = reinterpret_cast<uint64_t>(code.addresses[name]) + each->offset;
      std::memcpy(code.globals[index] + each->position, &pointer, sizeof pointer);
    }
  }
}

lockstep_status compile(void *engine, const lockstep_module *module, void **compiled,
                        char *message) {
  const std::unique_ptr<gcc_jit_context, void (*)(gcc_jit_context *)> owner(
      gcc_jit_context_acquire(), gcc_jit_context_release);
  gcc_jit_context *context = owner.get();
  gcc_jit_context_set_int_option(context, GCC_JIT_INT_OPTION_OPTIMIZATION_LEVEL,
                                 static_cast<Engine *>(engine)->level);
  gcc_jit_context_set_bool_allow_unreachable_blocks(context, 1);
  gcc_jit_context_set_bool_print_errors_to_stderr(context, 0);
  gcc_jit_context_add_command_line_option(context, "-ffp-contract=off");
  gcc_jit_context_add_command_line_option(context, "-w");
  gcc_jit_context_add_driver_option(context, "-lm");

  auto code = std::make_unique<Code>();
  placeGlobals(*module, *code);
  try {
    addFunctions(Terms(context), *module, code->globals);
  } catch (const Unsupported &unsupported) {
    return refuse(LOCKSTEP_UNSUPPORTED, unsupported.what(), message);
  }
  code->result.reset(gcc_jit_context_compile(context));
  if (!code->result) {
    const char *error = gcc_jit_context_get_first_error(context);
    return refuse(LOCKSTEP_FAILED, error != nullptr ? error : "libgccjit gave no reason", message);
  }
  link(*module, *code);
  *compiled = code.release();
  return LOCKSTEP_OK;
}

} // namespace
} // namespace gccjit_plugin

const lockstep_plugin *lockstep_get_plugin() {
  using namespace gccjit_plugin;
  static const std::string version =
      std::to_string(gcc_jit_version_major()) + "." + std::to_string(gcc_jit_version_minor());
  static const lockstep_plugin plugin{
      .interface_version = LOCKSTEP_PLUGIN_VERSION,
      .family = "gcc",
      .version = version.c_str(),
      .create = create,
      .destroy = [](void *engine) { delete static_cast<Engine *>(engine); },
      .compile = compile,
      .address = [](void *code,
                    const char *name) { return static_cast<Code *>(code)->addresses[name]; },
      .release = [](void *code) { delete static_cast<Code *>(code); },
  };
  return &plugin;
}
