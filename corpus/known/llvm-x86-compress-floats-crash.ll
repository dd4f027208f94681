; lockstep 1
; language: llvm
; A compression of floats with a constant to pass through cannot be selected.
; known: llvm:O0
; versions: 22
; fails: compiler-crash
; blame: codegen (dag)
; run: @f(<0.0, 0.0>, <0, 0>) == <2.225073858507201e-308, 2.225073858507201e-308>, nothing else

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <2 x double> @f(<2 x double> %0, <2 x i1> %1) {
  %3 = call <2 x double> @llvm.experimental.vector.compress.v2f64(<2 x double> %0, <2 x i1> %1, <2 x double> splat (double 0xFFFFFFFFFFFFF))
  ret <2 x double> %3
}

declare <2 x double> @llvm.experimental.vector.compress.v2f64(<2 x double>, <2 x i1>, <2 x double>) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(none) }
