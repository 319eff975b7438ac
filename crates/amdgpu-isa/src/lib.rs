//! AMD GPU instruction sets: tables, encoder, decoder, printer and cost.
