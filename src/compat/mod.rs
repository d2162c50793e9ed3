//! Which cards, toolkits and drivers go together.
