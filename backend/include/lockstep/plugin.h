/* Lockstep's plug-in interface: a shared library that compiles modules in Lockstep's own process.
 *
 * Lockstep hands over a module as plain structures, which docs/ir.md explains. The plug-in walks
 * them, drives its own builder, and says where the code and data ended up.
 *
 * A later Lockstep loads a plug-in that was built against this header. Structures only ever grow at
 * their end, which is why they are always reached through pointers, and ops are named by strings.
 */
#ifndef LOCKSTEP_PLUGIN_H
#define LOCKSTEP_PLUGIN_H

/* NOLINTBEGIN(readability-identifier-naming, modernize-*, performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LOCKSTEP_PLUGIN_VERSION 1

enum lockstep_kind { LOCKSTEP_VOID, LOCKSTEP_INTEGER, LOCKSTEP_FLOAT, LOCKSTEP_POINTER };

/* This one structure never grows. */
struct lockstep_type {
  uint8_t kind;  /* a lockstep_kind; of a vector, that of its lanes */
  uint8_t bits;  /* of a scalar, or of one lane */
  uint8_t lanes; /* 0 for a scalar */
};

/* Words are spelled as in .lir. One that does not apply is "", never null. */

struct lockstep_param {
  struct lockstep_type type;
  const char *extension; /* "signext" or "zeroext" */
  const char *passing;   /* "byval" or "sret" */
  uint32_t size;         /* of the object behind such a pointer */
  uint32_t alignment;
};

struct lockstep_signature {
  const struct lockstep_param *const *results; /* at most two */
  size_t result_count;
  const struct lockstep_param *const *params;
  size_t param_count;
  int variadic;
};

/* An instruction, or a value that stands in no block:
 *   "argument", "globaladdress", "functionaddress", "blockaddress": `immediate` is its index;
 *   "constant", "poison", "undef";
 *   "second": the second result of the instruction that is its operand. */
struct lockstep_value {
  const char *op;
  uint32_t index; /* below its function's value_count */
  struct lockstep_type type;
  const struct lockstep_value *second; /* or null */
  const struct lockstep_value *const *operands;
  size_t operand_count;
  /* Indexes of blocks: where a terminator goes, or where each operand of a phi comes from. */
  const uint32_t *targets;
  size_t target_count;
  const char *flags;   /* separated by spaces, as in "nuw nsw" */
  const char *variant; /* a predicate, the kind of an atomicrmw, or "tail", "musttail", "notail" */
  const char *ordering;
  const char *failure_ordering;
  uint32_t alignment;
  uint32_t immediate; /* a slot's size, ptradd's scale, an exit number, a pinned register */
  struct lockstep_type memory_type;           /* of store.trunc */
  const struct lockstep_signature *signature; /* of a call */
  const uint64_t *constant;                   /* two words a lane, the low one first */
};

struct lockstep_block {
  const struct lockstep_value *const *instructions;
  size_t instruction_count;
};

struct lockstep_function {
  const char *name;
  const struct lockstep_signature *signature;
  const char *linkage; /* "internal" or "private" */
  int dso_local;
  int noinline;
  /* The first is the entry. Each instruction comes before its uses, except uses by phis. */
  const struct lockstep_block *const *blocks;
  size_t block_count;
  size_t value_count;
  void *host_address; /* of a declaration, which has no blocks */
};

/* A pointer in a global's initial contents. */
struct lockstep_relocation {
  uint32_t position;
  int to_function;
  uint32_t target; /* the index of a function or a global */
  int64_t offset;
};

struct lockstep_global {
  const char *name;
  const char *linkage;
  int dso_local;
  int constant;
  uint32_t alignment;
  const uint8_t *bytes;
  size_t size;
  const struct lockstep_relocation *const *relocations;
  size_t relocation_count;
};

struct lockstep_module {
  const struct lockstep_function *const *functions;
  size_t function_count;
  const struct lockstep_global *const *globals;
  size_t global_count;
  uint32_t pinned_registers;
};

enum lockstep_status {
  LOCKSTEP_OK,
  LOCKSTEP_UNSUPPORTED, /* counted and shown, but no finding */
  LOCKSTEP_FAILED       /* from compile, a compiler-crash finding */
};

/* With any status but LOCKSTEP_OK, a function writes the cause to `message`, which has room for
 * this many bytes with the final zero. No function is called from two threads at once. */
#define LOCKSTEP_MESSAGE_SIZE 1024

struct lockstep_plugin {
  uint32_t interface_version; /* LOCKSTEP_PLUGIN_VERSION */
  const char *family;         /* engines that share code, and so bugs, share a family */
  const char *version;        /* of the compiler */

  /* `options` is what follows the colon in the engine's name. */
  enum lockstep_status (*create)(const char *options, void **engine, char *message);
  void (*destroy)(void *engine);

  /* The module is valid, and lasts only for this call. A function that Lockstep calls takes two
   * pointers and follows the System V convention. */
  enum lockstep_status (*compile)(void *engine, const struct lockstep_module *module, void **code,
                                  char *message);
  /* Of a function or global with external linkage. */
  void *(*address)(void *code, const char *name);
  void (*release)(void *code);
};

/* The one symbol that a plug-in exports. */
__attribute__((visibility("default"))) const struct lockstep_plugin *lockstep_get_plugin(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(readability-identifier-naming, modernize-*, performance-enum-size) */

#endif
