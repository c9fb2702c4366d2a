// Encodings, with bits that go on referring to unset fields.
class Packet<bits<3> kind, bit urgent> {
  bits<4> Port;
  bit Parity;
  bits<10> Header;
  let Header{9-7} = kind;
  let Header{6} = urgent;
  let Header{2...5} = Port;
  let Header{0} = Parity;
}
def Open : Packet<5, 1>;
let Header<1> = 1 in def Bound : Packet<0b010, 0> { let Port = 0b0011; let Parity = 1; }
def Literals {
  bits<4> Negative = -3;
  bits<5> Joined = { Negative{1-0}, 0b10, true };
  int Number = Joined;
  bits<2> OfInt = 0xA{3, 0};
  int Largest = 0xFFFFFFFFFFFFFFFF;
}
