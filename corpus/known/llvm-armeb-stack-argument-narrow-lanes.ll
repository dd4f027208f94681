; lockstep 1
; language: llvm
; Narrow lanes that arrive on the stack are read as if they were packed.
; known: llvm-22:O2,noopt,target=armebv7
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f1(<0, 0, 0, 0>, <1, 1, 1, 1>) == <1, 1, 1, 1>

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <4 x i8> @f1(<4 x i8> %0, <4 x i8> %1) {
  %3 = alloca { i8, i8, i8, i8 }, align 4
  store <4 x i8> %1, ptr %3, align 4
  %4 = load <4 x i8>, ptr %3, align 4
  ret <4 x i8> %4
}
