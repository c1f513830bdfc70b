// NumPy's RandomState, number for number: the Mersenne Twister of Matsumoto and Nishimura (1998).
const WORDS = 624;

export class RandomState {
  /** `key` is a list of whole numbers. */
  constructor(key) {
    const state = new Uint32Array(WORDS);
    const stirred = (i, factor) => Math.imul(state[i - 1] ^ (state[i - 1] >>> 30), factor);
    state[0] = 19650218;
    for (let i = 1; i < WORDS; i++) state[i] = stirred(i, 1812433253) + i;
    let at = 1;
    function put(word) {
      state[at] = word;
      at += 1;
      if (at < WORDS) return;
      state[0] = state[WORDS - 1];
      at = 1;
    }
    for (let i = 0; i < WORDS; i++) {
      const k = i % key.length;
      put((state[at] ^ stirred(at, 1664525)) + key[k] + k);
    }
    for (let i = 1; i < WORDS; i++) put((state[at] ^ stirred(at, 1566083941)) - at);
    state[0] = 0x80000000;
    this.state = state;
    this.at = 0;
  }

  /** 32 random bits. */
  word() {
    const { state, at } = this;
    this.at = (at + 1) % WORDS;
    const joined = (state[at] & 0x80000000) | (state[this.at] & 0x7fffffff);
    state[at] = state[(at + 397) % WORDS] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    let word = state[at];
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  }

  uniform(low, high) {
    const share = ((this.word() >>> 5) * 2 ** 26 + (this.word() >>> 6)) / 2 ** 53;
    return low + (high - low) * share;
  }

  /** A whole number from 0 to `most`, which is from 1 to 2³¹ − 1. */
  upTo(most) {
    const mask = -1 >>> Math.clz32(most);
    let number;
    do number = this.word() & mask;
    while (number > most);
    return number;
  }

  shuffled(items) {
    const copy = items.slice();
    for (let i = copy.length - 1; i > 0; i--) {
      const j = this.upTo(i);
      [copy[i], copy[j]] = [copy[j], copy[i]];
    }
    return copy;
  }
}
