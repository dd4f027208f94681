; run: @three_ways(-1, 1) == {-1, 1}
; run: @shift_saturating(0x30, 2) == {0x7f, 0xc0}
; run: @fixed_point(0x18, 0x28) == 0x3c
; run: @wrap_around(3) == {0, 3, 3}, @cell = 0
; run: @frozen_once(127) == {0, 1}
; run: @hidden_constant(3) == 3000009

@cell = global i8 3

define {i2, i8} @three_ways(i8 %x, i8 %y) {
  %signed = call i2 @llvm.scmp.i2.i8(i8 %x, i8 %y)
  %unsigned = call i8 @llvm.ucmp.i8.i8(i8 %x, i8 %y)
  %half = insertvalue {i2, i8} poison, i2 %signed, 0
  %r = insertvalue {i2, i8} %half, i8 %unsigned, 1
  ret {i2, i8} %r
}

define {i8, i8} @shift_saturating(i8 %x, i8 %n) {
  %signed = call i8 @llvm.sshl.sat.i8(i8 %x, i8 %n)
  %unsigned = call i8 @llvm.ushl.sat.i8(i8 %x, i8 %n)
  %half = insertvalue {i8, i8} poison, i8 %signed, 0
  %r = insertvalue {i8, i8} %half, i8 %unsigned, 1
  ret {i8, i8} %r
}

define i8 @fixed_point(i8 %x, i8 %y) {
  %r = call i8 @llvm.smul.fix.i8(i8 %x, i8 %y, i32 4)
  ret i8 %r
}

define {i8, i8, i8} @wrap_around(i8 %limit) {
  atomicrmw uinc_wrap ptr @cell, i8 %limit seq_cst
  %a = atomicrmw udec_wrap ptr @cell, i8 %limit seq_cst
  %b = atomicrmw usub_cond ptr @cell, i8 4 seq_cst
  %c = atomicrmw usub_sat ptr @cell, i8 4 seq_cst
  %one = insertvalue {i8, i8, i8} poison, i8 %a, 0
  %two = insertvalue {i8, i8, i8} %one, i8 %b, 1
  %r = insertvalue {i8, i8, i8} %two, i8 %c, 2
  ret {i8, i8, i8} %r
}

define {i8, i8} @frozen_once(i8 %x) {
  %p = add nsw i8 %x, 1
  %z = freeze i8 %p
  %next = add i8 %z, 1
  %none = xor i8 %z, %z
  %one = sub i8 %next, %z
  %half = insertvalue {i8, i8} poison, i8 %none, 0
  %r = insertvalue {i8, i8} %half, i8 %one, 1
  ret {i8, i8} %r
}

define i64 @hidden_constant(i64 %x) {
  %c = bitcast i64 1000003 to i64
  %r = mul i64 %x, %c
  ret i64 %r
}
