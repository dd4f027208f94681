; lockstep 1
; language: llvm
; The lanes of a mask are taken from the wrong byte and bits of an odd integer.
; known: llvm-22:O2,noopt,target=armebv7
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f5(0) == <0, 0, 0>

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <3 x i1> @f5(i3 %0) {
  %2 = bitcast i3 %0 to <3 x i1>
  ret <3 x i1> %2
}
