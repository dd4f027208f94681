; rejected: range
; promise: range(i8 0, 4)
; run: @f(<4, -1>)
define range(i8 0, 4) <2 x i8> @f(<2 x i8> %x) {
  ret <2 x i8> %x
}
