/* The backend for C99. docs/library.md has an example.
 *
 * No function throws. One that fails gives null, false or an id that refers to nothing, and each
 * takes those in turn. A module keeps its first error, a builder's too, so a front end checks only
 * the result of ls_compile. A module and its builders belong to one thread at a time.
 */
#ifndef LOCKSTEP_C_H
#define LOCKSTEP_C_H

/* NOLINTBEGIN(readability-identifier-naming, modernize-*, performance-enum-size): this is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ls_module ls_module;
typedef struct ls_builder ls_builder;
typedef struct ls_code ls_code;

/* Values, blocks and variables belong to one function; the others to one module. */
#define LS_NO_INDEX UINT32_MAX
/* clang-format off */
typedef struct { uint32_t index; } ls_value;
typedef struct { uint32_t index; } ls_block;
typedef struct { uint32_t index; } ls_variable;
typedef struct { uint32_t index; } ls_function;
typedef struct { uint32_t index; } ls_global;
typedef struct { uint32_t index; } ls_signature;
/* clang-format on */

#define LS_MESSAGE_SIZE 512

/* Where a function takes one, it may be null. It is filled in only on failure. */
typedef struct {
  char message[LS_MESSAGE_SIZE];
  uint32_t line; /* from 1, or 0 when unknown */
  uint32_t column;
} ls_error;

/* Types. One whose size is out of range is refused where it is used. */
typedef uint64_t ls_type;
#define LS_VOID ((ls_type)0)
#define LS_INTEGER(bits) ((ls_type)(uint32_t)(bits) << 32 | 1)
#define LS_FLOAT(bits) ((ls_type)(uint32_t)(bits) << 32 | 2)
#define LS_PTR ((ls_type)64 << 32 | 3)
#define LS_VECTOR(element, lanes) ((element) | (ls_type)((lanes) < 256 ? (lanes) : 0) << 8 | 4)
#define LS_I1 LS_INTEGER(1)
#define LS_I8 LS_INTEGER(8)
#define LS_I16 LS_INTEGER(16)
#define LS_I32 LS_INTEGER(32)
#define LS_I64 LS_INTEGER(64)
#define LS_I128 LS_INTEGER(128)
#define LS_F16 LS_FLOAT(16)
#define LS_F32 LS_FLOAT(32)
#define LS_F64 LS_FLOAT(64)

/* These have the meanings of their namesakes in op.h, module.h and compile.h. */
/* clang-format off */
enum {
  LS_NUW = 1, LS_NSW = 2, LS_EXACT = 4, LS_DISJOINT = 8, LS_NON_NEG = 16, LS_SAME_SIGN = 32,
  LS_NON_ZERO = 64, LS_IN_BOUNDS = 128, LS_VOLATILE = 256
};
enum {
  LS_EQ = 1, LS_NE, LS_ULT, LS_ULE, LS_UGT, LS_UGE, LS_SLT, LS_SLE, LS_SGT, LS_SGE,
  LS_FFALSE, LS_FOEQ, LS_FOGT, LS_FOGE, LS_FOLT, LS_FOLE, LS_FONE, LS_FORD,
  LS_FUNO, LS_FUEQ, LS_FUGT, LS_FUGE, LS_FULT, LS_FULE, LS_FUNE, LS_FTRUE
};
enum {
  LS_RMW_XCHG = 1, LS_RMW_ADD, LS_RMW_SUB, LS_RMW_AND, LS_RMW_NAND, LS_RMW_OR, LS_RMW_XOR,
  LS_RMW_MAX, LS_RMW_MIN, LS_RMW_UMAX, LS_RMW_UMIN, LS_RMW_FADD, LS_RMW_FSUB, LS_RMW_FMAX,
  LS_RMW_FMIN
};
enum { LS_UNORDERED = 1, LS_MONOTONIC, LS_ACQUIRE, LS_RELEASE, LS_ACQ_REL, LS_SEQ_CST };
enum { LS_TAIL_HINT = 1, LS_TAIL_MUST, LS_TAIL_NEVER };
enum { LS_SIGN_EXTEND = 1, LS_ZERO_EXTEND };
enum { LS_BY_VALUE = 1, LS_STRUCT_RETURN };
enum { LS_CPU_BASELINE, LS_CPU_V2, LS_CPU_V3, LS_CPU_HOST };
/* clang-format on */
typedef uint8_t ls_predicate;
typedef uint8_t ls_rmw_op;
typedef uint8_t ls_ordering;

/* Modules. */

ls_module *ls_module_create(void);
/* Reads and verifies .lir text. */
ls_module *ls_module_parse(const char *text, ls_error *error);
ls_module *ls_module_copy(const ls_module *module);
/* With the builders that are not finished. */
void ls_module_free(ls_module *module);
/* Reports the module's first error, or else verifies it. */
bool ls_module_verify(ls_module *module, ls_error *error);
/* As .lir text, for free(). */
char *ls_module_print(ls_module *module, ls_error *error);
void ls_set_pinned_registers(ls_module *module, unsigned count);

/* A parameter or a result. Mostly only the type is set. */
typedef struct {
  ls_type type;
  uint8_t extension;
  uint8_t passing;
  uint32_t size; /* of the object behind the pointer, unless passing is 0 */
  uint16_t alignment;
} ls_param;

ls_signature ls_add_signature(ls_module *module, const ls_param *results, size_t result_count,
                              const ls_param *params, size_t param_count, bool variadic);
/* The same for plain types, and at most one result. */
ls_signature ls_add_simple_signature(ls_module *module, ls_type result, const ls_type *params,
                                     size_t param_count);

/* Attributes of functions and globals. */
enum { LS_INTERNAL = 1, LS_NO_INLINE = 2, LS_CONSTANT = 4 };

/* One that gets no body is bound by name. */
ls_function ls_add_function(ls_module *module, const char *name, ls_signature signature,
                            unsigned attributes);
/* `bytes` is null for zeros. */
ls_global ls_add_global(ls_module *module, const char *name, const void *bytes, size_t size,
                        uint16_t alignment, unsigned attributes);
/* Data that is bound by name. */
ls_global ls_declare_global(ls_module *module, const char *name);
/* These put a pointer at byte `position` of a global. */
void ls_point_to_global(ls_module *module, ls_global global, uint32_t position, ls_global target,
                        int64_t offset);
void ls_point_to_function(ls_module *module, ls_global global, uint32_t position,
                          ls_function target);
ls_function ls_find_function(ls_module *module, const char *name);
ls_global ls_find_global(ls_module *module, const char *name);

/* Building a function. In all options, zeros are the defaults, and so is a null pointer. */

/* Asked before each optional step; false skips it. The name lasts for the call. */
typedef bool ls_gate(void *context, const char *step);

typedef struct {
  bool no_folding;
  bool no_rules;
  bool no_reuse;
  ls_gate *gate;
  void *context;
} ls_builder_options;

/* Starts in the entry block. */
ls_builder *ls_build(ls_module *module, ls_function function, const ls_builder_options *options);
/* Frees the builder, and says whether its module is still without error. */
bool ls_finish(ls_builder *b, ls_error *error);

ls_type ls_type_of(ls_builder *b, ls_value value);
void ls_set_name(ls_builder *b, ls_value value, const char *name);

/* The name may be null. */
ls_block ls_create_block(ls_builder *b, const char *name);
ls_block ls_current_block(ls_builder *b);
void ls_set_block(ls_builder *b, ls_block block);
bool ls_is_terminated(ls_builder *b, ls_block block);
void ls_add_incoming(ls_builder *b, ls_value phi, ls_value x, ls_block from);
void ls_retarget(ls_builder *b, ls_block block, ls_block from, ls_block to);

ls_value ls_argument(ls_builder *b, unsigned index);
ls_value ls_integer(ls_builder *b, ls_type type, int64_t value);
ls_value ls_floating(ls_builder *b, ls_type type, double value);
ls_value ls_pointer(ls_builder *b, const void *address);
/* A bit pattern of two words for each lane, the low one first. */
ls_value ls_constant(ls_builder *b, ls_type type, const uint64_t *words, size_t word_count);
ls_value ls_poison(ls_builder *b, ls_type type);
ls_value ls_undef(ls_builder *b, ls_type type);
ls_value ls_global_address(ls_builder *b, ls_global global);
ls_value ls_function_address(ls_builder *b, ls_function function);
ls_value ls_block_address(ls_builder *b, ls_block block);

/* Variables hold zero until they are set. */
ls_variable ls_create_variable(ls_builder *b, ls_type type);
ls_value ls_get(ls_builder *b, ls_variable variable);
void ls_set(ls_builder *b, ls_variable variable, ls_value value);

/* LS_OP_Add and so on. The names are stable from release to release; the numbers are not. */
enum {
#define LOCKSTEP_OP(enumerator, name, shape, flags, traits) LS_OP_##enumerator,
#include <lockstep/ops.def>
#undef LOCKSTEP_OP
  LS_OP_COUNT
};

/* What an instruction holds besides its operands: see Details in op.h. */
typedef struct {
  uint16_t flags;
  ls_predicate predicate;
  ls_rmw_op rmw;
  ls_ordering ordering;
  ls_ordering failure_ordering;
  uint8_t tail;
  ls_type memory_type;
  uint16_t alignment; /* 0 is the natural one */
  uint32_t immediate;
  uint32_t weights[2]; /* of a CondBr, if true and if false */
} ls_details;

/* Any op. c_ops.h has a function for each, which is a shorthand for this one. */
ls_value ls_emit(ls_builder *b, unsigned op, const ls_value *operands, size_t operand_count,
                 const ls_details *details, ls_type type, const ls_block *targets,
                 size_t target_count);
/* The other result of what has just been emitted, if it has two. */
ls_value ls_second(ls_builder *b, ls_value first);
ls_value ls_call(ls_builder *b, ls_function callee, const ls_value *arguments, size_t count);

#include <lockstep/c_ops.h>

/* Calls to and from C with structs: see abi.h. A C type belongs to its module. */

typedef struct {
  uint32_t index;
} ls_ctype;

ls_ctype ls_ctype_scalar(ls_module *module, ls_type type, uint8_t extension);
ls_ctype ls_ctype_struct(ls_module *module, const ls_ctype *members, size_t count);
ls_ctype ls_ctype_union(ls_module *module, const ls_ctype *members, size_t count);
ls_ctype ls_ctype_array(ls_module *module, ls_ctype element, uint32_t count);
ls_ctype ls_ctype_with_layout(ls_module *module, uint32_t size, uint16_t alignment,
                              const ls_ctype *members, const uint32_t *offsets, size_t count);
uint32_t ls_ctype_offset(ls_module *module, ls_ctype type, size_t member);

typedef struct {
  uint32_t size;
  uint16_t alignment;
  bool in_memory;
  size_t part_count;
  ls_type part_types[2];
  uint32_t part_offsets[2];
} ls_cclass;

ls_cclass ls_classify(ls_module *module, ls_ctype type);

typedef struct {
  const ls_ctype *result; /* null for void */
  const ls_ctype *params;
  size_t param_count;
  bool variadic;
} ls_cprototype;

ls_signature ls_add_c_signature(ls_module *module, const ls_cprototype *prototype);
/* `extra` has a type for each argument after the named ones. */
ls_value ls_call_c(ls_builder *b, const ls_cprototype *prototype, ls_value callee,
                   const ls_value *arguments, size_t count, const ls_ctype *extra);
/* Fills in one value for each parameter. */
void ls_receive_c(ls_builder *b, const ls_cprototype *prototype, ls_value *parameters);
void ls_return_c(ls_builder *b, const ls_cprototype *prototype, ls_value result);
ls_value ls_va_arg_c(ls_builder *b, ls_value list, ls_ctype type);

/* Compiling. */

/* The address of what the module declares, or null. The name lasts for the call. */
typedef void *ls_resolver(void *context, const char *name);

typedef struct {
  bool no_optimization;
  bool no_verification;
  bool check_backend;
  bool own_pages;
  bool tell_debugger;
  bool tell_profiler;
  uint8_t cpu;
  ls_resolver *resolve;
  ls_gate *gate;
  void *context; /* for both */
} ls_compile_options;

/* These two free the module, whether they succeed or not. */
ls_code *ls_compile(ls_module *module, const ls_compile_options *options, ls_error *error);
/* The bytes of an ELF object file, for free(). */
void *ls_compile_to_object(ls_module *module, const ls_compile_options *options, size_t *size,
                           ls_error *error);

/* Of a function or global that the module defines; null for any other name. */
void *ls_code_address(const ls_code *code, const char *name);
/* The same for a function, to be cast to its own type. */
typedef void ls_any_function(void);
ls_any_function *ls_code_function(const ls_code *code, const char *name);
/* Of a function's instructions, in bytes. */
size_t ls_code_size(const ls_code *code, const char *name);
void ls_code_free(ls_code *code);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(readability-identifier-naming, modernize-*, performance-enum-size) */

#endif
