import { keepOffline } from "./engine.js";

keepOffline();
