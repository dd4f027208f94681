; lockstep 1
; language: llvm
; Each vector of a struct that is passed through memory is read from its start.
; known: llvm-22:O2,target=loongarch64
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(<0, 0, 0>, <0, 0, 0>, <1.0, 1.0, 1.0>) == {<0, 0, 0>, <0, 0, 0>, <1.0, 1.0, 1.0>}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <{ <3 x i64>, { <3 x i64> }, <3 x double> }> @f(<{ <3 x i64>, { <3 x i64> }, <3 x double> }> %0) {
  ret <{ <3 x i64>, { <3 x i64> }, <3 x double> }> %0
}
