import { config } from 'zod';

// The content security policy forbids the code that zod would generate. It probes for that as each schema
// is declared, so this module is imported before any other.
config({ jitless: true });
