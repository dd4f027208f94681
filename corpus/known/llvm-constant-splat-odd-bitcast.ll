; lockstep 1
; language: llvm
; A constant splat is bitcast between lane widths that do not divide each other, and stays a splat.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: early-cse
; cause: a constant is bitcast between odd lanes
; run: @f() == <4097, 256, 16>

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local <3 x i16> @f() {
  %1 = bitcast <4 x i12> splat (i12 1) to <3 x i16>
  ret <3 x i16> %1
}
