; lockstep 1
; language: llvm
; As llvm-x86-frexp-v2f64-exponents. Most ops that take those exponents crash the code generator.
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: wrong-code
; known: llvm:O0
; versions: 22
; known: llvm:O2
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; cause: the exponents of a vector frexp
; run: @f(<1.0, 1.0>) == {<0.5, 0.5>, <1, 1>}, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local { <2 x double>, <2 x i32> } @f(<2 x double> %0) {
  %2 = call { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double> %0)
  ret { <2 x double>, <2 x i32> } %2
}

declare { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double>) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
